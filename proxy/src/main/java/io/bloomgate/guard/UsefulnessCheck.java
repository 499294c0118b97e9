package io.bloomgate.guard;

import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says in the log why a guard that is ARMED answers next to nothing. One thread uses it. */
final class UsefulnessCheck {
  private static final int LOOKUPS = 200;
  private static final int LEAST_PERCENT = 5;

  private final Map<PassCause, Long> passedBefore = new EnumMap<>(PassCause.class);
  private final Set<PassCause> told = EnumSet.noneOf(PassCause.class);
  private long answeredBefore;
  private long lookupsBefore;

  /** Returns the warning, at most once for each cause, or null. */
  @Nullable String judge(Counts counts) {
    long answered = counts.answered.getCount() - answeredBefore;
    long lookups = counts.answered.getCount() + counts.passed.getCount() - lookupsBefore;
    if (lookups < LOOKUPS) {
      return null;
    }
    PassCause cause =
        Collections.max(
            EnumSet.allOf(PassCause.class),
            Comparator.comparing(
                each -> counts.passedFor(each) - passedBefore.getOrDefault(each, 0L)));
    answeredBefore += answered;
    lookupsBefore += lookups;
    EnumSet.allOf(PassCause.class).forEach(each -> passedBefore.put(each, counts.passedFor(each)));
    boolean hasOwnReason = cause == PassCause.NO_FILTER || cause == PassCause.MODE;
    return 100 * answered >= LEAST_PERCENT * lookups || hasOwnReason || !told.add(cause)
        ? null
        : "answered only "
            + answered
            + " of the last "
            + lookups
            + " lookups. Most went to the database because "
            + cause.explanation;
  }
}
