package io.bloomgate.guard;

import com.codahale.metrics.Counter;
import java.util.concurrent.atomic.LongAdder;

/** A guard's counters. Each is striped, so threads that answer do not share a cache line. */
public final class Counts {
  public final Counter answered = new Counter();
  public final Counter passed = new Counter();
  final Counter falsePositives = new Counter();
  public final Counter audits = new Counter();
  public final Counter mismatches = new Counter();
  final Counter rebuilds = new Counter();

  /** "Absent" verdicts that the database was asked about anyway. */
  public final LongAdder confirmedAbsent = new LongAdder();

  /** Whether a build has been completed, on this server or on the one before it. */
  volatile boolean builtBefore;

  long negatives() {
    return answered.getCount() + confirmedAbsent.sum();
  }
}
