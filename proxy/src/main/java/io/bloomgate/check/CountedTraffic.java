package io.bloomgate.check;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import io.bloomgate.database.Proposals;
import io.bloomgate.database.Proposals.Proposal;
import io.bloomgate.dialect.Statistics;
import io.bloomgate.dialect.Statistics.Totals;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.metrics.WriteEffect;
import io.bloomgate.route.SqlText;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Plan;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The lookups and writes in a server's statistics, with the guards that they could have. */
public final class CountedTraffic {
  /** Each may take a few queries of the catalog. */
  private static final int MOST_LOOKUPS = 300;

  /** One statement that a guard could answer. */
  public static final class Lookup {
    /** Without literals. */
    public final String sql;

    public final Proposal proposal;
    public final long calls;
    public final long nanos;

    /** At least so many calls found nothing, since each of the others returned a row or more. */
    public final long empty;

    /** All the calls, or none if the totals say nothing about how many were empty. */
    public final long judged;

    /** Whether {@link #empty} is more than a lower bound: no call returned two rows. */
    public final boolean exact;

    private Lookup(SqlText text, Totals totals, Proposal proposal) {
      sql = text.shape.masked;
      this.proposal = proposal;
      calls = totals.calls;
      nanos = totals.nanos;
      Plan plan = text.shape.plan;
      // COUNT and EXISTS return a row whatever they find.
      boolean blind = requireNonNull(plan.lookup).oneRow;
      // Statistics fold IN lists of any length into one.
      boolean oneKey = !sql.matches("(?is).*\\b(IN|ANY) ?\\(.*");
      boolean oneTable = plan.reads.size() == 1;
      exact =
          !blind
              && (totals.rows == 0
                  || (proposal.unique && oneKey && oneTable && totals.rows <= calls));
      empty = blind ? 0 : Math.max(0, calls - totals.rows);
      judged = exact || empty > 0 ? calls : 0;
    }
  }

  /** One statement that would matter to some of those guards. */
  public static final class Write {
    /** Without literals. */
    public final String sql;

    public final long calls;
    public final Map<String, WriteEffect> effects;

    private Write(String sql, long calls, Map<String, WriteEffect> effects) {
      this.sql = sql;
      this.calls = calls;
      this.effects = effects;
    }
  }

  public final String database;
  public final Statistics statistics;
  public final List<Lookup> lookups = new ArrayList<>();
  public final List<Write> writes = new ArrayList<>();
  public final List<String> warnings;

  public CountedTraffic(DryRun dryRun, Connection connection, Statistics statistics)
      throws SQLException {
    this.statistics = statistics;
    database = dryRun.database();
    warnings = new ArrayList<>(statistics.gaps);
    Map<Totals, SqlText> texts = new LinkedHashMap<>();
    statistics.statements.stream()
        .filter(totals -> totals.calls > 0)
        .sorted(comparingLong(totals -> -totals.nanos))
        .forEachOrdered(totals -> texts.put(totals, dryRun.read(totals.sql)));
    Proposals proposals = dryRun.proposals();
    proposals.inspect(connection);
    findLookups(texts, proposals, connection);
    findWrites(texts, proposals);
  }

  private void findLookups(Map<Totals, SqlText> texts, Proposals proposals, Connection connection)
      throws SQLException {
    for (Map.Entry<Totals, SqlText> statement : texts.entrySet()) {
      Plan plan = statement.getValue().shape.plan;
      Match first = GuardTarget.keyOf(plan);
      Proposal proposal = first == null ? null : proposals.propose(connection, plan, first);
      if (proposal != null && lookups.size() == MOST_LOOKUPS) {
        warnings.add("Only the " + MOST_LOOKUPS + " lookups that took longest were judged.");
        return;
      } else if (proposal != null) {
        lookups.add(new Lookup(statement.getValue(), statement.getKey(), proposal));
      }
    }
  }

  private void findWrites(Map<Totals, SqlText> texts, Proposals proposals) {
    int unread = 0;
    for (Map.Entry<Totals, SqlText> statement : texts.entrySet()) {
      SqlText sql = statement.getValue();
      Plan plan = sql.shape.plan;
      if (plan.unknown != null) {
        // The server's rewriting may be to blame, or it is an administrator's command.
        unread += sql.shape.masked.matches("(?is)(insert|update|merge|replace)\\b.*") ? 1 : 0;
      } else if (sql.shape.mayWrite() && plan.definitions.isEmpty()) {
        writes.add(new Write(sql.shape.masked, statement.getKey().calls, proposals.effectsOf(sql)));
      }
    }
    if (unread > 0) {
      warnings.add(
          "Of the writes, "
              + unread
              + " could not be read as the server shows them, and were not weighed. A recording"
              + " has them as they were sent.");
    }
  }
}
