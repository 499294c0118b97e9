package io.bloomgate.session;

import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeySet;

/** The keys that a lookup asked one filter for, and the filter's state at that moment. */
final class Probe {
  static final long[] NO_KEYS = {};

  final Guard guard;
  final Generation filter;
  private final long firstKey;
  private final long[] otherKeys;
  private final long highestId;
  private final long completeSince;
  private final long openings;

  Probe(
      Guard guard,
      Generation filter,
      long firstKey,
      long[] otherKeys,
      long highestId,
      long completeSince,
      long openings) {
    this.guard = guard;
    this.filter = filter;
    this.firstKey = firstKey;
    this.otherKeys = otherKeys;
    this.highestId = highestId;
    this.completeSince = completeSince;
    this.openings = openings;
  }

  /** The key of an IN list that was the false positive. With Redis, the first, to save trips. */
  long falseKey() {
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
  void ifAbsentThroughout(Runnable action) {
    guard
        .trust()
        .whenCaughtUp(
            () -> {
              if (filter.keys.ask(firstKey, otherKeys, highestId, false) == KeySet.Verdict.ABSENT
                  && filter.completeSince() == completeSince
                  && guard.readBacks.openings() == openings
                  && guard.trusts(filter)) {
                action.run();
              }
            });
  }
}
