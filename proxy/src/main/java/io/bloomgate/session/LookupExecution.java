package io.bloomgate.session;

import static java.util.stream.Collectors.toList;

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
import io.bloomgate.route.GuardedLookup;
import io.bloomgate.route.Parameters;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.route.Reply;
import io.bloomgate.route.Route;
import io.bloomgate.route.Scope;
import io.bloomgate.route.Shape;
import io.bloomgate.sql.Comparison;
import io.bloomgate.sql.Lookup;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a lookup. Either {@link #answer} has the reply, or the database is asked and the
 * caller reports what it said.
 */
public final class LookupExecution {
  private enum Verdict {
    /** The filter was not used, or cannot be trusted here. */
    PASS,
    MAYBE,
    /** Absent, but the reply has yet to be learned. */
    LEARN,
    /** Absent, but the database is asked anyway to check the filter. */
    AUDIT,
    SHADOW,
    ANSWER
  }

  private static final long[] NO_KEYS = {};

  private final Shape shape;
  private final Lookup lookup;
  private final @Nullable Series series;
  private long nanos;
  private Lane lane = Lane.BYPASSED;
  private Verdict verdict = Verdict.PASS;

  private @Nullable GuardedLookup guarded;
  private @Nullable Generation generation;
  private long completeSince;
  private long openings;
  private long highestId;
  private PassCause cause = PassCause.NO_FILTER;
  private long firstKey;
  private long[] otherKeys = NO_KEYS;
  private @Nullable Answer answer;
  private @Nullable List<@Nullable Object> shownKey;

  public LookupExecution(Shape shape, Lookup lookup, @Nullable Series series) {
    this.shape = shape;
    this.lookup = lookup;
    this.series = series;
    this.nanos = series == null ? 0 : System.nanoTime();
  }

  /**
   * Checks a lookup against the filters. Returns null if it is neither guarded nor recorded.
   *
   * @param resultType the type of result set wanted, or zero if the statement cannot be answered
   */
  public static @Nullable LookupExecution start(
      Session session,
      ParsedStatement sql,
      Parameters parameters,
      int resultType,
      SchemaEpoch madeUnder) {
    Lookup lookup = sql.shape.plan.lookup;
    if (lookup == null) {
      return null;
    }
    try {
      session.followDriver();
      Route route = session.route(sql, madeUnder);
      Series series = session.engine.measurements.seriesOf(session.login, route, sql, parameters);
      if (route.lookups.length == 0 && series == null) {
        return null;
      }
      LookupExecution execution = new LookupExecution(sql.shape, lookup, series);
      boolean sameNames = route.lookups.length > 0 && session.checkResolvesAs(madeUnder);
      execution.decide(session, route, sql, parameters, sameNames ? resultType : 0);
      return execution;
    } catch (RuntimeException e) {
      session.engine.fault("a lookup could not be judged, so it went to the database", e);
      return null;
    }
  }

  private void decide(
      Session session, Route route, ParsedStatement sql, Parameters bound, int resultType) {
    Guard counted = null;
    for (GuardedLookup candidate : route.lookups) {
      if (session.login.uses(candidate.guard) && !repeatsLast(candidate)) {
        verdict = consult(session, candidate, sql, bound, resultType);
        counted = candidate.guard;
        if (verdict != Verdict.PASS && verdict != Verdict.MAYBE) {
          break;
        }
      }
    }
    if (counted != null && verdict == Verdict.ANSWER) {
      counted.counts.answered.inc();
    } else if (counted != null) {
      counted.counts.passed(cause, shape.masked);
    }
    if (verdict == Verdict.ANSWER && series != null) {
      series.record(lane, Outcome.ANSWERED, System.nanoTime() - nanos);
    }
  }

  /** A second encoding of the same column is only for the values that the first cannot predict. */
  private boolean repeatsLast(GuardedLookup candidate) {
    return guarded != null
        && guarded.guard == candidate.guard
        && guarded.matches.equals(candidate.matches)
        && cause != PassCause.KEY;
  }

  private Verdict because(PassCause why, Verdict said) {
    cause = why;
    return said;
  }

  private Verdict pass(PassCause why) {
    return because(why, Verdict.PASS);
  }

  private Verdict consult(
      Session session,
      GuardedLookup candidate,
      ParsedStatement sql,
      Parameters bound,
      int resultType) {
    Guard guard = candidate.guard;
    Mode mode = guard.mode();
    boolean bypass =
        mode == Mode.OFF || (mode == Mode.COMPARE && ThreadLocalRandom.current().nextBoolean());
    lane = bypass || mode == Mode.SHADOW ? Lane.BYPASSED : Lane.GUARDED;
    guarded = candidate;
    answer = null;
    Generation filter = guard.current();
    generation = filter;
    RowKey key = candidate.key;
    if (bypass || resultType == 0) {
      return pass(bypass ? PassCause.MODE : PassCause.STATEMENT);
    }
    if (filter == null || key == null || !filter.isFor(candidate.column)) {
      return pass(PassCause.NO_FILTER);
    }
    if (!readKeys(candidate, sql, bound)) {
      return pass(PassCause.KEY);
    }
    // Both before the filter is read: a late key may arrive, and end the delay, right after that.
    boolean caughtUp = guard.trust().isCaughtUp();
    KeySet.Verdict said = ask(guard, filter, candidate.highestId(sql, bound), key.isExtra);
    if (said == KeySet.Verdict.UNKNOWN) {
      return pass(PassCause.UNREAD_ROWS);
    }
    boolean absent = said == KeySet.Verdict.ABSENT;
    // The session is asked for its names only if that could save the query.
    Scope scope = session.scopeForAnswer(sql, bound, filter, absent);
    if (scope == null || !candidate.namesGuardedTableIn(scope)) {
      PassCause unscoped = absent ? PassCause.SESSION : PassCause.MAYBE_PRESENT;
      return pass(scope == null ? unscoped : PassCause.OTHER_TABLE);
    }
    if (!absent) {
      answer = lookup.oneRow ? candidate.answers.find(filter, scope, resultType, sql, bound) : null;
      return because(PassCause.MAYBE_PRESENT, Verdict.MAYBE);
    }
    // After the filter was read: a pause in between must not outlast the lease unnoticed.
    long now = session.now();
    if (!caughtUp || !guard.isCompleteAt(filter, now)) {
      return pass(caughtUp ? PassCause.NO_FILTER : PassCause.LAG);
    }
    if (!scope.state.plainCase
        && candidate.matches.stream().anyMatch(match -> match.comparison == Comparison.KEY_CASE)) {
      return pass(PassCause.KEY);
    }
    Verdict recalled = recall(candidate, filter, scope, sql, bound, resultType, mode);
    lane = recalled == Verdict.SHADOW ? Lane.SHADOW_ABSENT : lane;
    return recalled == Verdict.ANSWER && session.hasBeenSilentAt(now)
        ? pass(PassCause.KEEPALIVE)
        : recalled;
  }

  /** Rows that are being read back are waited for, unless the filter has the key anyway. */
  private KeySet.Verdict ask(Guard guard, Generation filter, long highest, boolean extra) {
    highestId = highest;
    openings = guard.readBacks.openings();
    if (!guard.readBacks.allow(highest, extra)) {
      if (!guard.listener().isShared() && !filter.keys.lacksAll(firstKey, otherKeys)) {
        return KeySet.Verdict.MAYBE;
      }
      if (!guard.readBacks.await(highest, extra)) {
        return KeySet.Verdict.UNKNOWN;
      }
    }
    completeSince = filter.completeSince();
    return extra && filter.lacksExtraKeys
        ? KeySet.Verdict.UNKNOWN
        : filter.keys.ask(firstKey, otherKeys, highest, extra);
  }

  private Verdict recall(
      GuardedLookup candidate,
      Generation filter,
      Scope scope,
      ParsedStatement sql,
      Parameters bound,
      int resultType,
      Mode mode) {
    if (Answer.showsValues(lookup, sql)) {
      if (!candidate.canBeShown()) {
        return pass(PassCause.LABEL);
      }
      shownKey =
          Arrays.stream(candidate.keys)
              .map(value -> sql.value(value.index, bound))
              .collect(toList());
    }
    Answer known = candidate.answers.find(filter, scope, resultType, sql, bound);
    Reply reply = known == null ? null : known.reply;
    if (reply == null) {
      Answer fresh = new Answer(candidate, lookup, filter, scope, resultType, sql, bound, firstKey);
      answer = fresh;
      return because(PassCause.LEARNING, fresh.fits(sql, bound) ? Verdict.LEARN : Verdict.PASS);
    }
    answer = known;
    if (shownKey != null && !reply.canShow(shownKey)) {
      return pass(PassCause.LABEL);
    }
    if (mode == Mode.SHADOW) {
      return because(PassCause.MODE, Verdict.SHADOW);
    }
    if (ThreadLocalRandom.current().nextDouble() < candidate.guard.auditRate) {
      candidate.guard.counts.audits.inc();
      return because(PassCause.AUDIT, Verdict.AUDIT);
    }
    return Verdict.ANSWER;
  }

  private boolean readKeys(GuardedLookup candidate, ParsedStatement sql, Parameters bound) {
    firstKey = candidate.onlyKey(sql, bound);
    otherKeys = NO_KEYS;
    long[] all = firstKey != 0 ? null : candidate.allKeys(sql, bound);
    if (all != null) {
      firstKey = all[0];
      otherKeys = Arrays.copyOfRange(all, 1, all.length);
    }
    return firstKey != 0;
  }

  /** The reply to replay, or null if the database must be asked. */
  public @Nullable Reply answer() {
    return verdict == Verdict.ANSWER ? expected() : null;
  }

  /** The key, if the database may print it in a column label. */
  public @Nullable List<@Nullable Object> shownKey() {
    return shownKey;
  }

  /** What the database replies when it finds nothing, if that is known. */
  public @Nullable Reply expected() {
    return answer == null ? null : answer.reply;
  }

  /** Whether the database replies with a row even when it finds nothing. */
  public boolean isOneRow() {
    return lookup.oneRow;
  }

  /** Whether that row can only be a count of zero, or false. */
  public boolean isZeroWhenAbsent() {
    return shape.zeroWhenAbsent;
  }

  /**
   * Whether the filter said "absent", so that the reply should be read even if nobody else does.
   */
  public boolean isChecked() {
    return wantsReply() || verdict == Verdict.SHADOW;
  }

  /** An audit learns the reply again, which is how another process's DDL is noticed. */
  public boolean wantsReply() {
    return verdict == Verdict.LEARN || verdict == Verdict.AUDIT;
  }

  /** Whether anything depends on what the database says. */
  public boolean isWatched() {
    return series != null || verdict != Verdict.PASS;
  }

  /** So much of the time since its start was spent on other calls than this lookup. */
  public void leaveOut(long spent) {
    nanos += spent;
  }

  /** The database has returned a result. */
  public void returned() {
    if (series != null) {
      nanos = System.nanoTime() - nanos;
    }
  }

  /** The application never looked at the result. */
  public void unread() {
    record(Outcome.PASSED);
  }

  public void found() {
    record(Outcome.FOUND);
    if (isChecked() && guarded != null) {
      ifAbsentThroughout(guarded.guard, guarded.guard::mismatch);
    }
  }

  /** The database found nothing, and said so with {@code reply} if that was wanted and readable. */
  public void foundNothing(@Nullable Reply reply) {
    if (guarded == null || generation == null) {
      record(Outcome.EMPTY);
      return;
    }
    boolean falsePositive =
        verdict == Verdict.MAYBE && guarded.sole && guarded.guard.trusts(generation);
    record(falsePositive ? Outcome.FALSE_POSITIVE : Outcome.EMPTY);
    if (falsePositive) {
      guarded.guard.falsePositive(generation, falseKey(guarded.guard, generation));
    } else if (isChecked()) {
      guarded.guard.counts.confirmedAbsent.increment();
    }
    GuardedLookup owner = guarded;
    Answer learned = answer;
    if (reply == null || learned == null) {
      return;
    }
    if (!lookup.oneRow || shape.zeroWhenAbsent) {
      owner.answers.keep(learned, reply);
    } else {
      // The row may come from a concurrent insert, and must then not be kept as the empty reply.
      ifAbsentThroughout(owner.guard, () -> owner.answers.keep(learned, reply));
    }
  }

  /** The key of an IN list that was the false positive. With Redis, the first, to save trips. */
  private long falseKey(Guard guard, Generation filter) {
    for (int i = 0; i < otherKeys.length && !guard.listener().isShared(); i++) {
      if (!filter.keys.lacksAll(otherKeys[i], NO_KEYS)) {
        return otherKeys[i];
      }
    }
    return firstKey;
  }

  /**
   * Runs the action if the keys are still absent. A row that was inserted while the database was
   * being asked has its key in the filter by then.
   */
  private void ifAbsentThroughout(Guard guard, Runnable action) {
    Generation filter = generation;
    guard
        .trust()
        .whenCaughtUp(
            () -> {
              if (filter != null
                  && filter.keys.ask(firstKey, otherKeys, highestId, false) == KeySet.Verdict.ABSENT
                  && filter.completeSince() == completeSince
                  && guard.readBacks.openings() == openings
                  && guard.trusts(filter)) {
                action.run();
              }
            });
  }

  private void record(Outcome outcome) {
    if (series != null) {
      series.record(lane, outcome, nanos);
    }
  }
}
