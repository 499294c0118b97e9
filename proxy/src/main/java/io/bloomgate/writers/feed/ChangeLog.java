package io.bloomgate.writers.feed;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bloomgate.build.BuildContext;
import io.bloomgate.catalog.Column;
import io.bloomgate.config.Settings;
import io.bloomgate.database.Connector;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One unbroken stream of a database's changes, with a second connection that controls it. */
public abstract class ChangeLog {
  /** One vendor's kind of change log. */
  public interface Source {
    /**
     * Lists what keeps the log from carrying these columns' keys. Changes nothing.
     *
     * @param connection logged in as {@code feed.user}, if that is set
     * @param hasStream whether this process has its stream already, and so needs no free slot
     */
    List<Finding> findings(
        Connection connection, Settings settings, Collection<Column> columns, boolean hasStream)
        throws SQLException;

    /** Opens nothing yet. */
    ChangeLog create(Connector connector, Settings settings, Followers followers);
  }

  /** A stream carries a heartbeat at least twice in this time, so its silence is a dead network. */
  public static final int SILENCE_MILLIS = 30_000;

  /** Tells this stream from all others on the server. */
  public final String name = "bloomgate_" + UUID.randomUUID().toString().replace("-", "");

  public final Settings settings;
  public final Followers followers;
  public final Probes probes;

  private final Connector connector;
  private final List<Connection> connections = new CopyOnWriteArrayList<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile @Nullable Connection control;
  private volatile boolean streaming;
  private volatile boolean denied;

  public ChangeLog(Connector connector, Settings settings, Followers followers) {
    this.connector = connector;
    this.settings = settings;
    this.followers = followers;
    probes = new Probes(followers::proven);
  }

  /** Opens the stream, which then holds every commit that is yet to be logged. */
  public abstract void openStream() throws SQLException, IOException;

  /** Hands the stream's keys to the fed filters and its progress to the probes, until it fails. */
  public abstract void read() throws SQLException, IOException;

  /** Ends the terms of tables that have changed, and returns a mark for the end of the log. */
  public abstract long probe() throws SQLException, IOException;

  /** What {@link #probe} compares. Any DDL that the stream has passed is visible on return. */
  public abstract String definitionOf(Column column) throws SQLException, IOException;

  /**
   * Attaches the filter to the stream, and waits until a scan would see every row streamed before
   * that.
   *
   * @return false if the wait was given up
   */
  public abstract boolean join(FedFilter filter, BuildContext build, BooleanSupplier giveUp)
      throws SQLException, Gap;

  /** The driver properties that both connections need. */
  public Map<String, String> properties() {
    Map<String, String> changes = new HashMap<>();
    String user = settings.feedUser();
    String password = settings.feedPassword();
    if (user != null) {
      changes.put("user", user);
    }
    if (password != null) {
      changes.put("password", password);
    }
    return changes;
  }

  public final Connection control() throws SQLException {
    Connection open = control;
    if (open == null) {
      open = connect(properties());
      control = open;
    }
    return open;
  }

  public final Connection connect(Map<String, String> changes) throws SQLException {
    Connection open;
    try {
      open = connector.open(changes);
    } catch (SQLException e) {
      denied = connector.isDenial(e);
      throw e;
    }
    connections.add(open);
    if (isClosed()) {
      disconnect();
    }
    return open;
  }

  /** Throws if the control connection has to be given up. */
  public final void verify() throws SQLException {
    connector.verify(control(), false);
  }

  public final void start() throws SQLException, IOException {
    openStream();
    streaming = true;
  }

  public final boolean isStreaming() {
    return streaming;
  }

  /** Whether the server turned the account away. */
  public final boolean wasDenied() {
    return denied;
  }

  /** The cause of a failure on either connection, and its remedy. */
  public final String explain(Throwable failure) {
    String cause = connector.explain(failure);
    if (denied) {
      return cause
          + "; check feed.user and feed.password, and that it may connect to this database";
    }
    return cause;
  }

  /** Returns whether this call was the first. */
  public final boolean markClosed() {
    return closed.compareAndSet(false, true);
  }

  public final boolean isClosed() {
    return closed.get();
  }

  /** Makes every call on the two connections fail. For any thread. */
  public void disconnect() {
    connections.forEach(connector::disconnect);
  }

  /** Lets the driver free what it holds for the two connections, once they have been cut. */
  public final void close() {
    connections.forEach(connector::close);
  }

  /** Waits a moment, and returns whether to go on waiting. */
  public static boolean pause(BooleanSupplier giveUp) {
    LockSupport.parkNanos(MILLISECONDS.toNanos(10));
    return !giveUp.getAsBoolean();
  }

  /** Something that the server lists until it has ended. */
  public interface Listing {
    Set<String> read() throws SQLException;
  }

  /** Waits for all that is listed now; what begins later does not prolong the wait. */
  public static boolean outlast(Listing listing, BooleanSupplier giveUp) throws SQLException {
    for (Set<String> older = listing.read(); !older.isEmpty(); older.retainAll(listing.read())) {
      if (!pause(giveUp)) {
        return false;
      }
    }
    return true;
  }
}
