package io.bloomgate.database;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.HOURS;

import io.bloomgate.database.Proposals.Proposal;
import io.bloomgate.metrics.Recorder;
import io.bloomgate.metrics.Series;
import io.bloomgate.route.SqlText;
import io.bloomgate.runtime.Log;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Plan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Records what advice needs of the lookups that have no guard: the key to propose, its table's
 * size, and what each write would cost it. A table may be filled or altered after its first lookup,
 * so each is judged again at growing intervals.
 */
final class UnguardedLookups {
  private static final long LONGEST_PAUSE = HOURS.toNanos(6);

  private static final class Wanted {
    final String database;
    final Plan plan;
    final Match likeliest;
    final long since = System.nanoTime();
    volatile long due = since;

    Wanted(String database, Plan plan, Match likeliest) {
      this.database = database;
      this.plan = plan;
      this.likeliest = likeliest;
    }
  }

  /** The account under which the catalog is read. */
  final Login login;

  private final OwnConnections connections;
  private final Proposals proposals;

  // The recorder bounds the number of series.
  private final Map<Series, Wanted> lookups = new ConcurrentHashMap<>();
  private final Map<Series, SqlText> writes = new ConcurrentHashMap<>();

  UnguardedLookups(Login login, OwnConnections connections) {
    this.login = login;
    this.connections = connections;
    proposals = new Proposals(login);
  }

  void addLookup(Series series, String database, Plan plan, Match likeliest) {
    lookups.putIfAbsent(series, new Wanted(database, plan, likeliest));
  }

  /** Weighs it at once, since the process may end before the next look at the catalog. */
  void addWrite(Series series, SqlText sql) {
    if (writes.putIfAbsent(series, sql) == null) {
      weigh(series, sql);
    }
  }

  /** On an application's thread, a fault of advice must not fail its statement. */
  private void weigh(Series series, SqlText sql) {
    try {
      series.noteEffects(proposals.effectsOf(sql));
    } catch (RuntimeException e) {
      Log.error("A write could not be weighed for advice; the application is not affected", e);
    }
  }

  void tend(Recorder recorder) {
    long now = System.nanoTime();
    List<Series> due = new ArrayList<>();
    lookups.forEach(
        (series, wanted) -> {
          if (now - wanted.due >= 0) {
            wanted.due = now + Math.min(3 * (now - wanted.since), LONGEST_PAUSE);
            due.add(series);
          }
        });
    try {
      if (!due.isEmpty()) {
        connections.run(login, own -> judge(due, own.jdbc, recorder));
      }
    } catch (SQLException e) {
      // Advice says when a size is unknown.
    }
  }

  private boolean judge(List<Series> due, Connection own, Recorder recorder) throws SQLException {
    proposals.inspect(own);
    for (Series series : due) {
      Wanted wanted = requireNonNull(lookups.get(series));
      Proposal proposal = proposals.propose(own, wanted.plan, wanted.likeliest);
      if (proposal != null) {
        series.noteProposal(proposal.key, proposal.refusal);
        if (proposal.rows >= 0) {
          recorder.rowsEstimated(wanted.database, proposal.key, proposal.rows);
        }
      }
    }
    writes.forEach(this::weigh);
    return true;
  }
}
