package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.bloomgate.database.Proposals.Proposal;
import io.bloomgate.metrics.Recorder;
import io.bloomgate.metrics.Series;
import io.bloomgate.metrics.WriteEffect;
import io.bloomgate.route.SqlText;
import io.bloomgate.runtime.Log;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Plan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Records what advice needs of the lookups that have no guard: the key to propose, its table's
 * size, and what each write would cost it.
 *
 * <p>A table may be filled or altered after its first lookup, so each is judged again at growing
 * intervals. Most lookups of an application run once, at its start, and reading their tables again
 * would add to the load that is being measured. So a lookup waits for a cause.
 */
final class UnguardedLookups {
  private static final long LONGEST_PAUSE = HOURS.toNanos(6);

  /** Another process's DDL and writes give no sign, so age alone is a cause too. */
  private static final long STALE = MINUTES.toNanos(5);

  /** So many lookups outweigh the few statements that count their table's rows again. */
  private static final int BUSY = 100;

  private static final class Wanted {
    final Series series;
    final String database;
    final Plan plan;
    final Match likeliest;
    final long since = System.nanoTime();

    // For the thread that tends: when it may be judged next, and how things stood the last time.
    long due = since;
    long judgedAt = since - STALE;
    String key = "";
    long lookups;
    long writes;
    long ddl;

    Wanted(Series series, String database, Plan plan, Match likeliest) {
      this.series = series;
      this.database = database;
      this.plan = plan;
      this.likeliest = likeliest;
    }
  }

  private static final class Written {
    final SqlText sql;

    /** The proposed keys to which it matters. */
    volatile Set<String> keys = Collections.emptySet();

    Written(SqlText sql) {
      this.sql = sql;
    }
  }

  /** The account under which the catalog is read. */
  final Login login;

  private final OwnConnections connections;
  private final Proposals proposals;

  // The recorder bounds the number of series.
  private final Map<Series, Wanted> lookups = new ConcurrentHashMap<>();
  private final Map<Series, Written> writes = new ConcurrentHashMap<>();

  // For the thread that tends.
  private long inspectedAt = System.nanoTime() - STALE;
  private long ddlInspected;

  UnguardedLookups(Login login, OwnConnections connections) {
    this.login = login;
    this.connections = connections;
    proposals = new Proposals(login);
  }

  void addLookup(Series series, String database, Plan plan, Match likeliest) {
    lookups.putIfAbsent(series, new Wanted(series, database, plan, likeliest));
  }

  /** Weighs it at once, since the process may end before the next look at the catalog. */
  void addWrite(Series series, SqlText sql) {
    Written write = new Written(sql);
    if (writes.putIfAbsent(series, write) == null) {
      weigh(series, write);
    }
  }

  /** On an application's thread, a fault of advice must not fail its statement. */
  private void weigh(Series series, Written write) {
    try {
      Map<String, WriteEffect> effects = proposals.effectsOf(write.sql);
      write.keys = effects.keySet();
      series.noteEffects(effects);
    } catch (RuntimeException e) {
      Log.error("A write could not be weighed for advice; the application is not affected", e);
    }
  }

  /**
   * @param ddl a number that grows with this process's DDL
   */
  void tend(Recorder recorder, long ddl) {
    long now = System.nanoTime();
    Map<String, Long> writesByKey = new HashMap<>();
    writes.forEach(
        (series, write) ->
            write.keys.forEach(key -> writesByKey.merge(key, series.executions(), Long::sum)));
    List<Wanted> due = new ArrayList<>();
    for (Wanted wanted : lookups.values()) {
      long looked = wanted.series.executions();
      long written = writesByKey.getOrDefault(wanted.key, 0L);
      if (now - wanted.due >= 0
          && (now - wanted.judgedAt >= STALE
              || looked - wanted.lookups >= BUSY
              || written != wanted.writes
              || ddl != wanted.ddl)) {
        wanted.due = now + Math.min(3 * (now - wanted.since), LONGEST_PAUSE);
        wanted.lookups = looked;
        wanted.writes = written;
        wanted.ddl = ddl;
        due.add(wanted);
      }
    }
    try {
      if (!due.isEmpty()) {
        connections.run(login, own -> judge(due, ddl, own.jdbc, recorder));
      }
    } catch (SQLException e) {
      // Advice says when a size is unknown.
    }
  }

  private boolean judge(List<Wanted> due, long ddl, Connection own, Recorder recorder)
      throws SQLException {
    boolean fresh = ddl != ddlInspected || System.nanoTime() - inspectedAt >= STALE;
    if (fresh) {
      inspect(own, ddl);
    }
    proposals.forgetSizes();
    for (Wanted wanted : due) {
      Proposal proposal = proposals.propose(own, wanted.plan, wanted.likeliest);
      if (!fresh && (proposal == null || proposal.failed)) {
        // Its table may have been created, or dropped, since the catalog was read.
        fresh = true;
        inspect(own, ddl);
        proposal = proposals.propose(own, wanted.plan, wanted.likeliest);
      }
      if (proposal != null) {
        wanted.key = proposal.key;
        wanted.series.noteProposal(proposal.key, proposal.refusal);
        if (proposal.rows >= 0) {
          recorder.rowsEstimated(wanted.database, proposal.key, proposal.rows);
        }
      }
      // A migration's lock passes, so a table that could not be read needs no other cause.
      wanted.judgedAt = System.nanoTime() - (proposal != null && proposal.failed ? STALE : 0);
    }
    writes.forEach(this::weigh);
    return true;
  }

  private void inspect(Connection own, long ddl) throws SQLException {
    proposals.inspect(own);
    inspectedAt = System.nanoTime();
    ddlInspected = ddl;
  }
}
