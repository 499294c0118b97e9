package com.example.legacy;

import java.sql.DriverManager;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Initialises two drivers at once. On Java 8 that deadlocks most pairs, through DriverManager. */
public final class DriverRace {
  private DriverRace() {}

  public static void main(String[] args) throws Exception {
    CyclicBarrier together = new CyclicBarrier(2);
    FutureTask<Class<?>> ours = initialise("io.bloomgate.BloomDriver", together);
    FutureTask<Class<?>> vendors = initialise("org.h2.Driver", together);
    ours.get(20, TimeUnit.SECONDS);
    vendors.get(20, TimeUnit.SECONDS);
    System.out.println(DriverManager.getDriver("jdbc:bloom:h2:mem:").getClass().getName());
  }

  private static FutureTask<Class<?>> initialise(String name, CyclicBarrier together)
      throws ClassNotFoundException {
    Class.forName(name, false, DriverRace.class.getClassLoader());
    FutureTask<Class<?>> task =
        new FutureTask<>(
            () -> {
              together.await();
              return Class.forName(name);
            });
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return task;
  }
}
