package com.example.modern;

import com.example.legacy.Database;
import org.hsqldb.jdbc.JDBCConnection;

/** Casts a connection to its driver's class. */
public final class Casts {
  private Casts() {}

  public static void main(String[] args) throws Exception {
    try (JDBCConnection connection = (JDBCConnection) Database.open()) {
      System.out.println("cast: " + (connection.getSession() != null));
    }
  }
}
