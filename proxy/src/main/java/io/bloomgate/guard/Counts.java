package io.bloomgate.guard;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import io.bloomgate.metrics.LatencyBuckets;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** A guard's counters. Each is striped, so threads that answer do not share a cache line. */
public final class Counts {
  private final Map<PassCause, LongAdder> causes = new EnumMap<>(PassCause.class);
  public final Counter answered = new Counter();
  public final Counter passed =
      new Counter() {
        @Override
        public long getCount() {
          return causes.values().stream().mapToLong(LongAdder::sum).sum();
        }
      };

  public final Counter falsePositives = new Counter();
  public final Counter audits = new Counter();
  public final Counter mismatches = new Counter();
  public final Counter rebuilds = new Counter();

  final StatementCounts passedStatements = new StatementCounts();
  public final LatencyBuckets passLatencies = new LatencyBuckets();

  /** Reads of the guard's table that are no lookup of its key. They do not count as passed. */
  final StatementCounts notUnderstood = new StatementCounts();

  final LongAdder allNotUnderstood = new LongAdder();

  /** Writes that cost the filter. */
  public final StatementCounts rescanCauses = new StatementCounts();

  /** "Absent" verdicts that the database was asked about anyway. */
  public final LongAdder confirmedAbsent = new LongAdder();

  /** Whether a build has been completed, on this server or on the one before it. */
  public volatile boolean builtBefore;

  public long negatives() {
    return answered.getCount() + confirmedAbsent.sum();
  }

  public Counts() {
    for (PassCause cause : PassCause.values()) {
      causes.put(cause, new LongAdder());
    }
  }

  public void passed(PassCause cause, String maskedSql) {
    passedStatements.add(maskedSql, cause.label);
    requireNonNull(causes.get(cause)).increment();
  }

  public void notUnderstood(String maskedSql) {
    notUnderstood.add(maskedSql, "not_understood");
    allNotUnderstood.increment();
  }

  public long passedFor(PassCause cause) {
    return requireNonNull(causes.get(cause)).sum();
  }
}
