package io.bloomgate.session;

import static java.util.Objects.requireNonNull;

import io.bloomgate.guard.PassCause;
import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.metrics.Series;
import io.bloomgate.route.Answer;
import io.bloomgate.route.Decision;
import io.bloomgate.route.GuardedLookup;
import io.bloomgate.route.Reply;
import io.bloomgate.route.Shape;
import io.bloomgate.sql.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A lookup that goes to the database. The caller reports what the database said. */
public final class LookupExecution implements Decision {
  enum Verdict {
    /** The filter was not used, or cannot be trusted here. */
    PASS,
    MAYBE,
    /** Absent, but the reply has yet to be learned. */
    LEARN,
    /** Absent, but the database is asked anyway to check the filter. */
    AUDIT,
    SHADOW
  }

  /** Null for a lookup that is only recorded. */
  final @Nullable GuardedLookup guarded;

  final PassCause cause;
  private final Shape shape;
  private final Lane lane;
  private Verdict verdict = Verdict.PASS;
  private @Nullable Probe probe;
  private @Nullable Answer answer;
  private @Nullable List<@Nullable Object> shownKey;
  private @Nullable Series series;
  private long nanos;

  LookupExecution(Shape shape, @Nullable GuardedLookup guarded, Lane lane, PassCause cause) {
    this.shape = shape;
    this.guarded = guarded;
    this.lane = lane;
    this.cause = cause;
  }

  /** The filter has been asked, and the database's reply is to be held against what it said. */
  LookupExecution probed(
      Verdict said, Probe asked, @Nullable Answer known, @Nullable List<@Nullable Object> shown) {
    verdict = said;
    probe = asked;
    answer = known;
    shownKey = shown;
    return this;
  }

  void recordIn(@Nullable Series recorded, long start) {
    series = recorded;
    nanos = start;
  }

  /** The key, if the database may print it in a column label. */
  public @Nullable List<@Nullable Object> shownKey() {
    return shownKey;
  }

  /** Where each execution of the statement has its key. */
  public Value[] keySources() {
    return requireNonNull(guarded).keys;
  }

  /** What the database replies when it finds nothing, if that is known. */
  public @Nullable Reply expected() {
    return answer == null ? null : answer.reply;
  }

  /** Whether the database replies with a row even when it finds nothing. */
  public boolean isOneRow() {
    return requireNonNull(shape.plan.lookup).oneRow;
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
    if (isChecked() && probe != null) {
      probe.ifAbsentThroughout(probe.guard::mismatch);
    }
  }

  /** The database found nothing, and said so with {@code reply} if that was wanted and readable. */
  public void foundNothing(@Nullable Reply reply) {
    GuardedLookup owner = guarded;
    Probe asked = probe;
    if (owner == null || asked == null) {
      record(Outcome.EMPTY);
      return;
    }
    boolean falsePositive =
        verdict == Verdict.MAYBE && owner.sole && owner.guard.trusts(asked.filter);
    record(falsePositive ? Outcome.FALSE_POSITIVE : Outcome.EMPTY);
    if (falsePositive) {
      owner.guard.falsePositive(asked.filter, asked.falseKey());
    } else if (isChecked()) {
      owner.guard.counts.confirmedAbsent.increment();
    }
    Answer learned = answer;
    if (reply == null || learned == null) {
      return;
    }
    if (!isOneRow() || shape.zeroWhenAbsent) {
      owner.answers.keep(learned, reply);
    } else {
      // The row may come from a concurrent insert, and must then not be kept as the empty reply.
      asked.ifAbsentThroughout(() -> owner.answers.keep(learned, reply));
    }
  }

  private void record(Outcome outcome) {
    if (series != null) {
      series.record(lane, outcome, nanos);
    }
  }
}
