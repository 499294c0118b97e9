package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.Refusal;
import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.guard.Status;
import io.bloomgate.route.CurrentSchema;
import io.bloomgate.route.GuardedSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Reads a database's catalog into its {@link CurrentSchema}. */
public final class Inspector {
  private static final int FIRST_WAIT_SECONDS = 2;

  private final CurrentSchema current;
  private final Logins logins;
  private final OwnConnections own;
  private final Seats seats;
  private final SharedResources shared;
  private final ReentrantLock inspecting = new ReentrantLock();
  private final AtomicBoolean requested = new AtomicBoolean();
  private final AtomicBoolean hurried = new AtomicBoolean();
  private volatile CountDownLatch first = new CountDownLatch(0);
  private volatile boolean queued;
  private volatile Runnable jumpQueue = () -> {};

  /** The last inspection's result, and when it began. Guarded by {@link #inspecting}. */
  private @Nullable GuardedSchema last;

  private long lastBegan;

  public Inspector(
      CurrentSchema current,
      Logins logins,
      OwnConnections own,
      Seats seats,
      SharedResources shared) {
    this.current = current;
    this.logins = logins;
    this.own = own;
    this.seats = seats;
    this.shared = shared;
  }

  /** A new login may see other tables and bring other guards. */
  void loginAdded() {
    expect();
    queued = true;
    jumpQueue = shared.background().inTurn(this::inspectIfQueued);
  }

  /** Logins that were added together share one inspection. */
  private void inspectIfQueued() {
    inspecting.lock();
    try {
      if (queued) {
        inspectQuietly();
      }
    } finally {
      inspecting.unlock();
    }
  }

  private void expect() {
    if (first.getCount() == 0) {
      first = new CountDownLatch(1);
    }
  }

  /** Inspects at once. */
  public void hurry() {
    expect();
    if (hurried.compareAndSet(false, true)) {
      shared.background().later(0, this::inspectQuietly);
    }
  }

  /**
   * Waits for the first inspection, so that an early write's keys can be read. Otherwise the build
   * would have to wait for its commit.
   */
  public void awaitFirst() {
    CountDownLatch latch = first;
    if (queued) {
      jumpQueue.run(); // The application must not wait for other databases.
    }
    try {
      if (!latch.await(FIRST_WAIT_SECONDS, SECONDS)) {
        latch.countDown();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Schedules an inspection if one is needed, even while no build can run. */
  public void complete() {
    if (isNeeded() && requested.compareAndSet(false, true)) {
      // Migrations come as bursts of DDL, of which only the last is worth an inspection.
      shared
          .background()
          .later(
              SECONDS.toNanos(1) / 10,
              () -> {
                requested.set(false);
                if (!inspecting.isLocked() && !queued && isNeeded()) {
                  inspectQuietly();
                }
              });
    }
  }

  /** Checks refused logins again, since a standby may have been promoted or a quota raised. */
  public void recheckRefusedLogins() {
    for (Login login : logins.all()) {
      try {
        if (login.takeRecheck() && own.run(login, opened -> login.refusal() == null)) {
          hurry();
        }
      } catch (SQLException e) {
        // The refusal stands.
      }
    }
  }

  private boolean isNeeded() {
    GuardedSchema schema = current.get();
    return (!schema.isComplete() || current.isBehind())
        && schema.guards.stream().anyMatch(Guard::isSupported);
  }

  private void inspectQuietly() {
    inspecting.lock();
    try {
      hurried.set(false);
      queued = false;
      inspectAndOpen(first);
    } finally {
      inspecting.unlock();
    }
  }

  private void inspectAndOpen(CountDownLatch latch) {
    try {
      inspect();
    } catch (SQLException e) {
      // A build meets the same failure, and reports it.
    } finally {
      latch.countDown();
    }
  }

  /** Builds that waited together share one inspection, since each reads every guard's column. */
  public @Nullable GuardedSchema inspectSince(long time) throws SQLException {
    inspecting.lock();
    try {
      GuardedSchema schema = current.get();
      return schema == last
              && lastBegan - time > 0
              && !current.isBehind()
              && !current.isBeingRedefined()
          ? schema
          : inspect();
    } finally {
      inspecting.unlock();
    }
  }

  /**
   * Returns the new schema, or null if DDL got in the way. The caller holds {@link #inspecting}.
   */
  private @Nullable GuardedSchema inspect() throws SQLException {
    long redefinitions = current.redefinitions();
    long alterations = current.alterations();
    if (current.isBeingRedefined() || !own.mayConnect()) {
      return null;
    }
    last = null;
    lastBegan = System.nanoTime();
    Findings findings = new Findings(current.get().guards, logins.latestFirst());
    findings.gather();
    last = findings.apply(redefinitions, alterations);
    return last;
  }

  private final class Findings {
    final List<Guard> guards;
    final List<Login> logins;
    final Set<String> harmless = new HashSet<>();
    final List<Catalog> catalogs = new ArrayList<>();
    final Map<Guard, @Nullable Column> columns = new HashMap<>();
    final Map<Guard, Status> obstacles = new HashMap<>();

    Findings(List<Guard> guards, List<Login> logins) {
      this.guards = guards;
      this.logins = logins;
      logins.forEach(login -> harmless.addAll(login.settings.harmless()));
    }

    /** One login that works is enough: the others may have lost their passwords. */
    void gather() throws SQLException {
      SQLException failure = null;
      for (Login login : logins) {
        try {
          catalogs.add(own.run(login, opened -> read(login, opened.jdbc, opened.dialect)));
        } catch (SQLException e) {
          failure = e;
        }
      }
      if (failure != null && !columns.keySet().containsAll(guards)) {
        throw failure;
      }
    }

    private Catalog read(Login login, Connection own, Dialect dialect) throws SQLException {
      Catalog catalog = catalogOf(own, dialect, harmless, login.settings);
      for (Guard guard : guards) {
        if (login.uses(guard) && columns.get(guard) == null) {
          try {
            columns.put(guard, locate(guard.target, login, own, dialect, catalog));
          } catch (Refusal refusal) {
            columns.put(guard, null);
            obstacles.put(guard, Status.refused(String.valueOf(refusal.getMessage())));
          }
        }
      }
      return catalog;
    }

    @Nullable GuardedSchema apply(long redefinitions, long alterations) {
      for (Guard guard : guards) {
        if (guard.hasOtherKeysThan(columns.get(guard))) {
          guard.invalidate("the definition of " + guard.target + " has changed");
        }
      }
      GuardedSchema schema =
          current.inspected(redefinitions, alterations, columns, catalogs, harmless);
      if (schema != null) {
        columns.forEach(this::report);
      }
      return schema;
    }

    private void report(Guard guard, @Nullable Column column) {
      if (column == null) {
        guard.fail(obstacles.getOrDefault(guard, Status.missing(guard.target)));
      } else {
        seats.move(guard, column.schema);
        guard.accepted();
      }
    }
  }

  public static Catalog catalogOf(
      Connection own, Dialect dialect, Set<String> harmless, Settings settings)
      throws SQLException {
    Catalog catalog = dialect.inspect(own, harmless, settings.assumeNoTriggers());
    return settings.writers() == Writers.ANY
        ? catalog.withChangeLog()
        : settings.writers() == Writers.REDIS ? catalog.withSharedFilters() : catalog;
  }

  /** Returns null while the column is missing. */
  public static @Nullable Column locate(
      GuardTarget target, Login login, Connection own, Dialect dialect, Catalog catalog)
      throws SQLException, Refusal {
    ConnectionProfile profile = login.profile();
    String refusal = target.refusal != null ? target.refusal : login.refusal();
    SessionState state = profile.state;
    if (refusal != null || state == null) {
      throw new Refusal(String.valueOf(refusal));
    }
    Column column = dialect.column(own, catalog, state.path, target.names);
    if (column != null || target.names.schema != null) {
      return column;
    }
    // A pool may set the schema only after it has connected.
    String schema = profile.schemaOf(target, own);
    return state.path.contains(schema)
        ? null
        : dialect.column(own, catalog, state.path, target.names.in(schema));
  }
}
