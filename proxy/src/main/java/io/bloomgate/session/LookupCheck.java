package io.bloomgate.session;

import static java.util.Objects.requireNonNull;

import io.bloomgate.catalog.RowKey;
import io.bloomgate.config.Mode;
import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeySet;
import io.bloomgate.guard.PassCause;
import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.metrics.Series;
import io.bloomgate.route.Answer;
import io.bloomgate.route.Decision;
import io.bloomgate.route.GuardedLookup;
import io.bloomgate.route.Parameters;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.route.Reply;
import io.bloomgate.route.Route;
import io.bloomgate.route.Scope;
import io.bloomgate.session.LookupExecution.Verdict;
import io.bloomgate.sql.Lookup;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a filter answers a lookup. Its state is in local variables, so that an answered
 * lookup allocates nothing and threads that share a connection cannot see each other's keys.
 */
public final class LookupCheck {
  private LookupCheck() {}

  /**
   * Returns the {@link Reply} to replay, or else a {@link LookupExecution}, or null if the
   * statement is neither guarded nor recorded.
   *
   * @param resultType the type of result set wanted, or zero if the statement cannot be answered
   */
  public static @Nullable Decision decide(
      Session session,
      ParsedStatement sql,
      Parameters bound,
      int resultType,
      SchemaEpoch madeUnder) {
    if (!sql.isLookup()) {
      return null;
    }
    try {
      session.followDriver();
      Route route = session.route(sql, madeUnder);
      Series series = session.engine.measurements.seriesOf(session.login, route, sql, bound);
      long start = series == null ? 0 : System.nanoTime();
      int type = route.lookups.length > 0 && session.checkResolvesAs(madeUnder) ? resultType : 0;
      LookupExecution sent = null;
      for (GuardedLookup candidate : route.lookups) {
        if (session.login.uses(candidate.guard)
            && (sent == null || isWorthAsking(candidate, sent))) {
          Decision decision = consult(session, candidate, sql, bound, type);
          if (!(decision instanceof LookupExecution)) {
            candidate.guard.counts.answered.inc();
            if (series != null) {
              series.record(Lane.GUARDED, Outcome.ANSWERED, System.nanoTime() - start);
            }
            return decision;
          }
          sent = (LookupExecution) decision;
        }
      }
      return passed(sent, sql, series, start);
    } catch (RuntimeException e) {
      session.engine.fault("a lookup could not be judged, so it went to the database", e);
      return null;
    }
  }

  /** A second encoding of the same column is only for the values that the first cannot predict. */
  private static boolean isWorthAsking(GuardedLookup candidate, LookupExecution last) {
    GuardedLookup asked = requireNonNull(last.guarded);
    return !last.isChecked()
        && (last.cause == PassCause.KEY
            || asked.guard != candidate.guard
            || !asked.matches.equals(candidate.matches));
  }

  private static @Nullable LookupExecution passed(
      @Nullable LookupExecution guarded, ParsedStatement sql, @Nullable Series series, long start) {
    LookupExecution sent = guarded;
    if (sent != null) {
      requireNonNull(sent.guarded).guard.counts.passed(sent.cause, sql.shape.masked);
    } else if (series != null) {
      sent = new LookupExecution(sql.shape, null, Lane.BYPASSED, PassCause.NO_FILTER);
    } else {
      return null;
    }
    sent.recordIn(series, start);
    return sent;
  }

  private static Decision consult(
      Session session,
      GuardedLookup candidate,
      ParsedStatement sql,
      Parameters bound,
      int resultType) {
    Guard guard = candidate.guard;
    Mode mode = guard.mode();
    if (mode == Mode.OFF || (mode == Mode.COMPARE && ThreadLocalRandom.current().nextBoolean())) {
      return new LookupExecution(sql.shape, candidate, Lane.BYPASSED, PassCause.MODE);
    }
    Generation filter = guard.current();
    RowKey key = candidate.key;
    if (resultType == 0) {
      return pass(candidate, sql, mode, PassCause.STATEMENT);
    }
    if (filter == null || key == null || !filter.isFor(candidate.column)) {
      return pass(candidate, sql, mode, PassCause.NO_FILTER);
    }
    long firstKey = candidate.onlyKey(sql, bound);
    long[] otherKeys = Probe.NO_KEYS;
    if (firstKey == 0) {
      long[] all = candidate.allKeys(sql, bound);
      if (all == null || all[0] == 0) {
        return pass(candidate, sql, mode, PassCause.KEY);
      }
      firstKey = all[0];
      otherKeys = Arrays.copyOfRange(all, 1, all.length);
    }

    // Before the filter is read: a late key may arrive, and end the delay, right after that.
    boolean caughtUp = guard.trust().isCaughtUp();
    long highestId = candidate.highestId(sql, bound);
    long openings = guard.readBacks.openings();
    KeySet.Verdict said =
        guard.readBacks.allow(highestId, key.isExtra)
            ? null
            : awaitReadBack(guard, filter, firstKey, otherKeys, highestId, key.isExtra);
    long completeSince = filter.completeSince();
    if (said == null) {
      said = filter.ask(firstKey, otherKeys, highestId, key.isExtra);
    }
    if (said == KeySet.Verdict.UNKNOWN) {
      return pass(candidate, sql, mode, PassCause.UNREAD_ROWS);
    }
    boolean absent = said == KeySet.Verdict.ABSENT;

    // The session is asked for its names only if that could save the query.
    Scope scope = session.scopeForAnswer(sql, bound, filter, absent);
    if (scope == null) {
      return pass(candidate, sql, mode, absent ? PassCause.SESSION : PassCause.MAYBE_PRESENT);
    }
    if (!candidate.namesGuardedTableIn(scope)) {
      return pass(candidate, sql, mode, PassCause.OTHER_TABLE);
    }
    Lookup lookup = requireNonNull(sql.shape.plan.lookup);
    Answer known =
        absent || lookup.oneRow
            ? candidate.answers.find(filter, scope, resultType, sql, bound)
            : null;
    PassCause cause = PassCause.MAYBE_PRESENT;
    List<@Nullable Object> shownKey = null;
    if (absent) {
      // After the filter was read: a pause in between must not outlast the lease unnoticed.
      long now = session.now();
      if (!caughtUp || !guard.isCompleteAt(filter, now)) {
        return pass(candidate, sql, mode, caughtUp ? PassCause.NO_FILTER : PassCause.LAG);
      }
      if (!scope.state.plainCase && candidate.changesCaseOfKey) {
        return pass(candidate, sql, mode, PassCause.KEY);
      }
      if (Answer.showsValues(lookup, sql)) {
        if (!candidate.canBeShown()) {
          return pass(candidate, sql, mode, PassCause.LABEL);
        }
        shownKey = sql.values(candidate.keys, bound);
      }
      Reply reply = known == null ? null : known.reply;
      if (reply == null) {
        cause = PassCause.LEARNING;
        known = new Answer(candidate, lookup, filter, scope, resultType, sql, bound, firstKey);
      } else if (shownKey != null && !reply.canShow(shownKey)) {
        cause = PassCause.LABEL;
      } else if (mode == Mode.SHADOW) {
        cause = PassCause.MODE;
      } else if (guard.drawsAudit()) {
        cause = PassCause.AUDIT;
      } else if (session.hasBeenSilentAt(now)) {
        cause = PassCause.KEEPALIVE;
      } else {
        return reply;
      }
    }
    Verdict verdict =
        cause == PassCause.LEARNING && !requireNonNull(known).fits(sql, bound)
            ? Verdict.PASS
            : verdictOf(cause);
    Lane lane = verdict == Verdict.SHADOW ? Lane.SHADOW_ABSENT : laneIn(mode);
    Probe probe = new Probe(guard, filter, firstKey, otherKeys, highestId, completeSince, openings);
    return new LookupExecution(sql.shape, candidate, lane, cause)
        .probed(verdict, probe, known, shownKey);
  }

  /**
   * Waits for the rows that are being read back, unless the filter has the key anyway. Returns null
   * once the filter can be asked.
   */
  private static KeySet.@Nullable Verdict awaitReadBack(
      Guard guard,
      Generation filter,
      long firstKey,
      long[] otherKeys,
      long highestId,
      boolean extra) {
    if (!guard.listener().isShared() && !filter.keys.lacksAll(firstKey, otherKeys)) {
      return KeySet.Verdict.MAYBE;
    }
    return guard.readBacks.await(highestId, extra) ? null : KeySet.Verdict.UNKNOWN;
  }

  private static LookupExecution pass(
      GuardedLookup candidate, ParsedStatement sql, Mode mode, PassCause cause) {
    return new LookupExecution(sql.shape, candidate, laneIn(mode), cause);
  }

  private static Lane laneIn(Mode mode) {
    return mode == Mode.SHADOW ? Lane.BYPASSED : Lane.GUARDED;
  }

  /** For a lookup whose keys the filter has judged. */
  private static Verdict verdictOf(PassCause cause) {
    switch (cause) {
      case MAYBE_PRESENT:
        return Verdict.MAYBE;
      case LEARNING:
        return Verdict.LEARN;
      case AUDIT:
        return Verdict.AUDIT;
      case MODE:
        return Verdict.SHADOW;
      default:
        return Verdict.PASS;
    }
  }
}
