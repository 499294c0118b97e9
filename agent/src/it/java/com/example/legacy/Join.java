package com.example.legacy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;

/** Starts under {@code writers = any} and rebuilds, while a plain connection keeps writing. */
public final class Join {
  private Join() {}

  public static void main(String[] args) throws Exception {
    AtomicBoolean stop = new AtomicBoolean();
    Connection plain =
        DriverManager.getConnection(Database.URL.replace("bloom:", ""), Database.credentials());
    FutureTask<Integer> writes =
        new FutureTask<>(
            () -> {
              int count = 0;
              for (; !stop.get(); Thread.sleep(1)) {
                Users.add(plain, "outside" + count++);
              }
              Users.add(plain, "outside" + count);
              return count;
            });
    Thread outside = new Thread(writes);
    outside.setDaemon(true);
    outside.start();
    try (Connection reader = Database.connect()) {
      if (args.length > 0) {
        Guards.await("REFUSED");
        System.out.println(Guards.text("Reason"));
        return;
      }
      Guards.await("ARMED");
      while (Guards.count("Rebuilds") < 2) {
        Guards.rebuild();
        Thread.sleep(50);
      }
      stop.set(true);
      int last = writes.get();
      Thread.sleep(Long.parseLong(System.getProperty("bloomgate.max-lag").replace("ms", "")) + 1);
      System.out.println("answered by: " + Users.whoAnswers(reader));
      int lost = 0;
      for (int i = 0; i <= last; i++) {
        lost += Users.has(reader, "outside" + i) ? 0 : 1;
      }
      System.out.println("raced: " + (last > 2) + ", lost: " + lost);
    }
  }
}
