package io.bloomgate.database;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;

import io.bloomgate.catalog.Attribute;
import io.bloomgate.catalog.Column;
import io.bloomgate.dialect.OwnConnection;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.ReadBack;
import io.bloomgate.guard.ReadBacks;
import io.bloomgate.route.CurrentSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows back for the guards of one login, on one connection that stays open while there is
 * work.
 */
final class RowReader {
  /** The connection is closed after this long without work. */
  private static final long LINGER = SECONDS.toNanos(10);

  /** Each new filter wants one floor, and that must not cost every database a connection. */
  private static final long LINGER_WITHOUT_ROWS = MILLISECONDS.toNanos(100);

  /** How soon it notices that the application wants to close an embedded database. */
  private static final long POLL = MILLISECONDS.toNanos(10);

  private final Login login;
  private final OwnConnections connections;
  private final CurrentSchema schema;
  private final SharedResources shared;
  private final Set<Guard> waiting = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean running = new AtomicBoolean();
  private volatile @Nullable Thread thread;
  private boolean hasRead;
  private long linger;

  RowReader(Login login, OwnConnections connections, CurrentSchema schema, SharedResources shared) {
    this.login = login;
    this.connections = connections;
    this.schema = schema;
    this.shared = shared;
  }

  void wake(Guard guard) {
    waiting.add(guard);
    if (running.compareAndSet(false, true)) {
      shared.background().start(this::run);
    } else {
      LockSupport.unpark(thread);
    }
  }

  private void run() {
    thread = Thread.currentThread();
    do {
      hasRead = false;
      linger = LINGER_WITHOUT_ROWS;
      try {
        connections.run(login, this::serve);
      } catch (SQLException | RuntimeException | Error e) {
        // A connection that has worked may merely have timed out, so a new one gets a try.
        if (!hasRead) {
          String reason =
              "rows with unknown keys could not be read back: " + connections.explain(e);
          take().forEach(guard -> giveUp(guard, reason));
        }
      }
      running.set(false);
    } while (!waiting.isEmpty() && running.compareAndSet(false, true));
  }

  private List<Guard> take() {
    List<Guard> guards = new ArrayList<>(waiting);
    waiting.removeAll(guards);
    return guards;
  }

  static void giveUp(Guard guard, String reason) {
    ReadBacks.Batch batch = guard.readBacks.next();
    if (batch != null) {
      guard.readBacks.floorRead(batch, OptionalLong.empty());
      guard.wasReadBack(batch, reason);
    }
  }

  private boolean serve(OwnConnection own) throws SQLException {
    own.dialect.prepareForReading(own.jdbc);
    // READ UNCOMMITTED would miss a row whose DELETE is later rolled back.
    boolean dirty = own.jdbc.getTransactionIsolation() == Connection.TRANSACTION_READ_UNCOMMITTED;
    if (dirty) {
      own.jdbc.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }
    for (long lastWork = System.nanoTime();
        System.nanoTime() - lastWork < linger && connections.mayConnect() && !login.isRetired(); ) {
      if (waiting.isEmpty()) {
        LockSupport.parkNanos(POLL);
        continue;
      }
      List<Guard> guards = take();
      try {
        for (Guard guard : guards) {
          read(guard, own);
        }
      } catch (SQLException | RuntimeException | Error e) {
        waiting.addAll(guards);
        throw e;
      }
      hasRead = true;
      lastWork = System.nanoTime();
    }
    if (dirty) {
      own.jdbc.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
    }
    return true;
  }

  private void read(Guard guard, OwnConnection own) throws SQLException {
    ReadBacks.Batch batch = guard.readBacks.next();
    if (batch == null) {
      return;
    }
    linger = batch.rows.isEmpty() ? linger : LINGER;
    Column column =
        batch.rows.isEmpty() ? schema.get().columns.get(guard) : batch.rows.get(0).column;
    String failure = null;
    if (column == null
        || guard.hasOtherKeysThan(column)
        || !batch.rows.stream().allMatch(rows -> rows.column.hasSameKeysAs(column))) {
      giveUp(guard, "the definition of " + guard.target + " has changed");
      return;
    }
    long firstId = batch.rows.stream().mapToLong(rows -> rows.firstId).min().orElse(ReadBack.NO_ID);
    Attribute generated = column.definition.generated;
    RowQueries queries = new RowQueries(own, column, guard::add);
    boolean wanted = !guard.hasNoFilter();
    if (batch.wantsFloor || firstId != ReadBack.NO_ID) {
      OptionalLong next =
          generated == null
              ? OptionalLong.empty()
              : own.dialect.nextId(own.jdbc, column, requireNonNull(generated.generator));
      own.checkSameSocket();
      guard.readBacks.floorRead(batch, next);
      if (firstId != ReadBack.NO_ID
          && (generated == null || !next.isPresent() || next.getAsLong() < firstId)) {
        failure = "the sequence of " + guard.target.table + " was changed or set back";
      } else if (generated != null && firstId != ReadBack.NO_ID && wanted) {
        queries.readIds(generated, firstId, next.getAsLong());
      }
    }
    if (wanted) {
      queries.read(
          batch.rows.stream()
              .filter(rows -> rows.lost == null)
              .flatMap(rows -> rows.conditions.stream())
              .distinct()
              .collect(toList()));
    }
    own.checkSameSocket();
    guard.wasReadBack(batch, failure);
  }
}
