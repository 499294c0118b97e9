package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.Refusal;
import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.guard.Status;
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

/** Reads a database's catalog into the engine's {@link GuardedSchema}. */
public final class Inspector {
  private static final int FIRST_WAIT_SECONDS = 2;

  private final Engine engine;
  private final ReentrantLock inspecting = new ReentrantLock();
  private final AtomicBoolean requested = new AtomicBoolean();
  private final AtomicBoolean hurried = new AtomicBoolean();
  private volatile CountDownLatch first = new CountDownLatch(0);

  public Inspector(Engine engine) {
    this.engine = engine;
  }

  /** Inspects at once, as when a new login may see other tables and bring other guards. */
  public void hurry() {
    if (first.getCount() == 0) {
      first = new CountDownLatch(1);
    }
    if (hurried.compareAndSet(false, true)) {
      engine.engines.background().later(0, this::inspectQuietly);
    }
  }

  /** Lets an early write be read for its keys, so that a build need not wait for its commit. */
  public void awaitFirst() {
    CountDownLatch latch = first;
    try {
      if (!latch.await(FIRST_WAIT_SECONDS, SECONDS)) {
        latch.countDown();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Has the schema completed, even while no guard is free to build. */
  public void complete() {
    if (isNeeded() && requested.compareAndSet(false, true)) {
      // Migrations come as bursts of DDL, of which only the last is worth an inspection.
      engine
          .engines
          .background()
          .later(
              SECONDS.toNanos(1) / 10,
              () -> {
                requested.set(false);
                if (!inspecting.isLocked() && isNeeded()) {
                  inspectQuietly();
                }
              });
    }
  }

  private boolean isNeeded() {
    GuardedSchema schema = engine.schema();
    return !schema.isComplete() && schema.guards.stream().anyMatch(Guard::isSupported);
  }

  private void inspectQuietly() {
    inspecting.lock();
    try {
      hurried.set(false);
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

  /** Returns the new schema, or null if DDL got in the way. */
  public @Nullable GuardedSchema inspect() throws SQLException {
    inspecting.lock();
    try {
      long redefinitions = engine.redefinitions();
      if (engine.isBeingRedefined() || !engine.mayConnect()) {
        return null;
      }
      Findings findings = new Findings(engine.schema().guards, engine.logins.all());
      findings.gather();
      return findings.apply(redefinitions);
    } finally {
      inspecting.unlock();
    }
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
          catalogs.add(engine.own.run(login, own -> read(login, own.jdbc, own.dialect)));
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
            columns.put(guard, locate(guard.subject, login, own, dialect, catalog));
          } catch (Refusal refusal) {
            columns.put(guard, null);
            obstacles.put(guard, Status.refused(String.valueOf(refusal.getMessage())));
          }
        }
      }
      return catalog;
    }

    @Nullable GuardedSchema apply(long redefinitions) {
      for (Guard guard : guards) {
        // The instance is kept, so that a rebuild leaves the filter in use fit for new routes.
        Column column = columns.get(guard);
        Generation current = guard.current();
        Column before = current != null ? current.column : engine.schema().columns.get(guard);
        before = before != null ? before : guard.columnBeingBuilt();
        if (before != null && before.equals(column)) {
          columns.put(guard, before);
        } else if (before != null) {
          guard.invalidate("the definition of " + guard.subject + " has changed");
        }
      }
      GuardedSchema schema = engine.inspected(redefinitions, columns, catalogs, harmless);
      if (schema != null) {
        columns.forEach(this::report);
      }
      return schema;
    }

    private void report(Guard guard, @Nullable Column column) {
      if (column == null) {
        guard.fail(obstacles.getOrDefault(guard, Status.missing(guard.subject)));
      } else {
        engine.logins.seat(guard, column.schema);
        guard.accepted();
      }
    }
  }

  public static Catalog catalogOf(
      Connection own, Dialect dialect, Set<String> harmless, Settings settings)
      throws SQLException {
    Catalog catalog = dialect.inspect(own, harmless, settings.assumeNoTriggers());
    return settings.writers() == Writers.ANY ? catalog.withChangeLog() : catalog;
  }

  /** Returns null while the column is missing. */
  public static @Nullable Column locate(
      GuardTarget subject, Login login, Connection own, Dialect dialect, Catalog catalog)
      throws SQLException, Refusal {
    ConnectionProfile facts = login.facts();
    String refusal = subject.refusal != null ? subject.refusal : login.refusal();
    SessionState state = facts.state;
    if (refusal != null || state == null) {
      throw new Refusal(String.valueOf(refusal));
    }
    Column column =
        dialect.column(own, catalog, state.path, subject.schema, subject.table, subject.column);
    if (column != null || subject.schema != null) {
      return column;
    }
    // A pool may set the schema only after it has connected.
    String schema = subject.schemaIn(own, facts);
    return state.path.contains(schema)
        ? null
        : dialect.column(own, catalog, state.path, schema, subject.table, subject.column);
  }
}
