package com.example.legacy;

import java.sql.Connection;

/** Opens three connections, the last two after Bloomgate has opened one of its own. */
public final class FullPool {
  private FullPool() {}

  public static void main(String[] args) throws Exception {
    try (Connection first = Database.open()) {
      Guards.await("ARMED");
      try (Connection second = Database.connect();
          Connection third = Database.dataSource().getConnection()) {
        Users.add(third, "ada@example.com");
        System.out.println("found: " + Users.has(second, "ada@example.com"));
        System.out.println("answered by: " + Users.whoAnswers(first));
      }
    }
  }
}
