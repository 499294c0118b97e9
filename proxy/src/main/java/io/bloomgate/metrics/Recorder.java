package io.bloomgate.metrics;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.runtime.Background;
import io.bloomgate.runtime.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Records latencies into a file of its own, for {@code advise} and {@code report}. No method throws
 * or waits for the disk, except {@link #open}, {@link #betweenIntervals} and {@link #close}; a
 * failure is logged once and ends the file, while the timers go on.
 *
 * <p>An interval lasts a twentieth of the recorder's age, from half a second up to an hour: a
 * ten-second run gets a timeline of 20 points, and a week needs about 350.
 */
public final class Recorder implements AutoCloseable {
  private static final long SHORTEST_INTERVAL = MILLISECONDS.toNanos(500);
  private static final long LONGEST_INTERVAL = HOURS.toNanos(1);
  private static final long LONGEST_UNSAVED = SECONDS.toNanos(10);
  private static final long AGE_PER_INTERVAL = 20;
  private static final long PAUSE_PER_SAVE = 10;

  private final Path dir;
  private final LongSupplier clock;
  private final Instant startTime = Instant.now();
  private final long start;
  private final Ledger ledger = new Ledger();
  private final CountDownLatch closing = new CountDownLatch(1);
  private final Thread saver = Background.daemon(this::saveUntilClosed, "recorder");
  private final Thread exitHook = Background.daemon(this::close, "recorder-exit");

  // Guarded by this. Times are ages, in nanoseconds.
  private final Block block = new Block();
  private @Nullable RecordingFile file;
  private long intervalStart;
  private long lastSave;

  Recorder(Path dir, LongSupplier clock) {
    this.dir = dir;
    this.clock = clock;
    this.start = clock.getAsLong();
    try {
      file = RecordingFile.create(dir, startTime);
    } catch (IOException | RuntimeException e) {
      fail(e);
    }
  }

  /** Starts a new file in {@code dir}, which is created if need be. */
  public static Recorder open(Path dir) {
    Recorder recorder = new Recorder(dir, System::nanoTime);
    try {
      recorder.saver.start();
      Runtime.getRuntime().addShutdownHook(recorder.exitHook);
    } catch (RuntimeException | OutOfMemoryError e) {
      recorder.fail(e);
    }
    return recorder;
  }

  /**
   * Returns the series of a statement shape. Past several hundred shapes, new ones share a series.
   *
   * @param maskedSql the statement, without any literal
   * @param column {@code [schema.]table.column} as a lookup spells it; null for a write
   * @param guard the name of the guard that covers the statement, if any
   */
  public Series series(
      String database, String maskedSql, @Nullable String column, @Nullable String guard) {
    return ledger.series(database, maskedSql, column, guard);
  }

  /**
   * Reads a guard's gauges at each save, on the recorder's thread, and at close. The supplier must
   * not wait for a lock that a caller of {@link #close} holds.
   */
  public void watch(String database, String guard, Supplier<GuardSample> sample) {
    ledger.guard(database, guard).sampleFrom(sample);
  }

  /** Notes that a guard is in this state from now on. The reason must hold no key. */
  public void stateChanged(String database, String guard, String state, String reason) {
    ledger.guard(database, guard).enter(state, Series.cut(reason), age());
  }

  /** Notes the size of the table of a key, spelled as it was for {@link Series#noteProposal}. */
  public void rowsEstimated(String database, String column, long rows) {
    ledger.rows(database, column, rows);
  }

  /** Ends the open interval, and switches a mode before the next begins. Waits for the disk. */
  public synchronized void betweenIntervals(Runnable modeSwitch) {
    RecordingFile open = file;
    boolean saved = open != null && save();
    modeSwitch.run();
    if (saved && open != null) {
      // A save may have sealed the interval already, and then there is nothing to discard.
      if (intervalStart != lastSave) {
        seal(open);
      }
      ledger.sampleGuards();
    }
  }

  /** Saves what is left, ends the thread and withdraws the timers. Also runs when the JVM exits. */
  @Override
  public void close() {
    closing.countDown();
    synchronized (this) {
      save();
      closeFile();
    }
    ledger.close();
    try {
      Runtime.getRuntime().removeShutdownHook(exitHook);
    } catch (IllegalStateException | SecurityException ignored) {
      // The JVM is already exiting, or the hook was never added.
    }
    try {
      saver.join(SECONDS.toMillis(5));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void saveUntilClosed() {
    try {
      long pause = SHORTEST_INTERVAL;
      while (!closing.await(Math.min(pause, LONGEST_UNSAVED), NANOSECONDS)) {
        long began = age();
        if (!save()) {
          return;
        }
        // A thousand busy timers take 300 ms to save, which must not crowd a starting application.
        pause = Math.max(intervalAt(began), PAUSE_PER_SAVE * (age() - began));
      }
    } catch (InterruptedException e) {
      // Someone is stopping every thread; close still saves the rest.
      Thread.currentThread().interrupt();
    }
  }

  /** Writes the open interval, and returns false once the file has ended. */
  synchronized boolean save() {
    RecordingFile file = this.file;
    if (file == null) {
      return false;
    }
    try {
      // An interval in which a mode was switched mixes two kinds of traffic, so it is sealed at
      // once.
      boolean switched = ledger.sampleGuards();
      if (switched) {
        seal(file);
      }
      lastSave = age();
      block.line(
          "interval", timeAt(intervalStart), timeAt(lastSave), switched ? "mixed" : "steady");
      ledger.writeTo(block, lastSave);
      file.save(block.finish());
      if (switched || lastSave - intervalStart >= intervalAt(intervalStart)) {
        seal(file);
      }
      return true;
    } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
      fail(e);
      return false;
    }
  }

  private void seal(RecordingFile file) {
    file.seal();
    ledger.startInterval();
    intervalStart = lastSave;
  }

  private synchronized void fail(Throwable cause) {
    Log.warn(
        "Recording to "
            + dir
            + " has stopped, and the application is not affected: "
            + (cause instanceof IOException ? cause.toString() : Log.describe(cause))
            + ". To record again, make room there or change record.dir, and restart.");
    closeFile();
  }

  private void closeFile() {
    RecordingFile open = file;
    file = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      Log.warn("The end of the recording in " + dir + " may be missing: " + e);
    }
  }

  private long age() {
    return clock.getAsLong() - start;
  }

  /** Counts from the start, so that setting the system clock cannot make intervals overlap. */
  private long timeAt(long age) {
    return startTime.toEpochMilli() + NANOSECONDS.toMillis(age);
  }

  private static long intervalAt(long age) {
    return Math.max(SHORTEST_INTERVAL, Math.min(age / AGE_PER_INTERVAL, LONGEST_INTERVAL));
  }
}
