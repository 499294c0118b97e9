package io.bloomgate.metrics;

import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;

/** Feeds the real recorder simulated traffic on a simulated clock, which only this package can. */
public final class SimulatedRun implements AutoCloseable {
  public static final String SQL = "SELECT 1 FROM users WHERE email = ?";

  public final Recorder recorder;
  public String sql = SQL;
  public String database = "db:5432/shop";
  public double newKeys = 0.99;
  public long mismatches;
  public ToLongFunction<SplittableRandom> roundTrip = logNormal(12e6, 0.15);

  private final AtomicLong clock = new AtomicLong();
  private final SplittableRandom random;

  /** Null until there is a guard. */
  private String mode;

  private boolean armed;

  public SimulatedRun(Path dir, long seed) {
    recorder = new Recorder(dir, clock::get);
    random = new SplittableRandom(seed);
  }

  public static ToLongFunction<SplittableRandom> logNormal(double median, double sigma) {
    return random -> (long) (median * Math.exp(sigma * random.nextGaussian()));
  }

  /** Sets the guard "emails" to work in this mode. */
  public SimulatedRun mode(String next) {
    mode = next;
    recorder.watch(
        database,
        "emails",
        () -> new GuardSample("users.email", mode, 8_000_000, 12_500_000, 0.01, 0.009, mismatches));
    return state(next.equals("shadow") ? "SHADOW" : "ARMED", "");
  }

  public SimulatedRun state(String state, String reason) {
    armed = state.equals("ARMED") || state.equals("SHADOW");
    recorder.stateChanged(database, "emails", state, reason);
    return this;
  }

  /** Runs for whole seconds, with a write for every tenth lookup. */
  public SimulatedRun run(int seconds, int lookupsPerSecond) {
    Series lookups = recorder.series(database, sql, "users.email", mode == null ? null : "emails");
    Series writes = recorder.series(database, "INSERT INTO users (email) VALUES (?)", null, null);
    for (int second = 0; second < seconds; second++) {
      for (int i = 0; i < lookupsPerSecond; i++) {
        lookUp(lookups);
        if (i % 10 == 0) {
          writes.record(Lane.GUARDED, Outcome.WRITE, roundTrip.applyAsLong(random));
          writes.recordAdded(2000);
        }
      }
      clock.addAndGet(1_000_000_000);
      recorder.save();
    }
    return this;
  }

  private void lookUp(Series series) {
    boolean missing = random.nextDouble() < newKeys;
    boolean guarded = "on".equals(mode) || ("compare".equals(mode) && random.nextBoolean());
    boolean filtered = armed && (guarded || "shadow".equals(mode));
    boolean absent = filtered && missing && random.nextDouble() >= 0.01;
    long nanos = roundTrip.applyAsLong(random);
    if (absent && guarded) {
      series.record(Lane.GUARDED, Outcome.ANSWERED, logNormal(900, 0.4).applyAsLong(random));
    } else if (absent) {
      series.record(Lane.SHADOW_ABSENT, Outcome.EMPTY, nanos);
    } else {
      Outcome ifMissing = filtered ? Outcome.FALSE_POSITIVE : Outcome.EMPTY;
      series.record(
          guarded ? Lane.GUARDED : Lane.BYPASSED, missing ? ifMissing : Outcome.FOUND, nanos);
    }
  }

  @Override
  public void close() {
    recorder.close();
  }
}
