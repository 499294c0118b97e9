package com.example.modern;

import com.example.legacy.Database;
import java.sql.Connection;
import org.hsqldb.jdbc.JDBCConnection;

/** Casts a connection to its driver's class. */
public final class Casts {
  private Casts() {}

  public static void main(String[] args) throws Exception {
    try (Connection connection = Database.open()) {
      System.out.println("wrapped: " + connection.getClass().getName().startsWith("io.bloomgate"));
      System.out.println("cast: " + (((JDBCConnection) connection).getSession() != null));
    }
  }
}
