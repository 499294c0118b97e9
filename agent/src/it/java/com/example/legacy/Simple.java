package com.example.legacy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Properties;

/** Writes a key and looks some up. Arguments are connection properties, as name and value. */
public final class Simple {
  private Simple() {}

  public static void main(String[] args) throws Exception {
    Properties info = Database.credentials();
    for (int i = 0; i < args.length; i += 2) {
      info.setProperty(args[i], args[i + 1]);
    }
    try (Connection writer = Database.setUp(DriverManager.getConnection(Database.URL, info));
        Connection reader = DriverManager.getConnection(Database.URL, info)) {
      if (!Guards.names().isEmpty()) {
        Guards.await(System.getProperty("expected", "ARMED"));
      }
      Users.add(writer, "ada@example.com");
      System.out.println("found: " + Users.has(reader, "ada@example.com"));
      System.out.println("answered by: " + Users.whoAnswers(reader));
    }
  }
}
