package io.bloomgate.testing;

import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** For calls that block until the test has done something else. */
public final class Threads {
  private Threads() {}

  public static <T> Future<T> elsewhere(Callable<T> task) {
    FutureTask<T> future = new FutureTask<>(task);
    new Thread(future).start();
    return future;
  }
}
