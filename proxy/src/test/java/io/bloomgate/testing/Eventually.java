package io.bloomgate.testing;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.function.Executable;

/** Waits for what another thread or process does. The patience is long, for busy machines. */
public final class Eventually {
  private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 30));

  private Eventually() {}

  /** Polls until the condition holds. {@code what} completes "waited 30 s until ...". */
  public static void until(String what, Callable<Boolean> condition) {
    until(what, PATIENCE, condition);
  }

  public static void until(String what, Duration patience, Callable<Boolean> condition) {
    long start = System.nanoTime();
    try {
      while (!condition.call()) {
        if (System.nanoTime() - start > patience.toNanos()) {
          throw new AssertionError("Waited " + patience.toMillis() + " ms in vain until " + what);
        }
        Thread.sleep(5);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("Interrupted while waiting until " + what, e);
    } catch (Exception e) {
      throw new AssertionError("Failed while waiting until " + what, e);
    }
  }

  /** Repeats the assertions until they pass, or throws their last failure. */
  public static void passes(Executable assertions) {
    long start = System.nanoTime();
    until(
        "the assertions pass",
        PATIENCE.multipliedBy(2),
        () -> {
          try {
            assertions.execute();
            return true;
          } catch (AssertionError e) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
              throw e;
            }
            return false;
          } catch (Throwable e) {
            throw new AssertionError("The assertions threw", e);
          }
        });
  }
}
