package com.example.webapp;

import com.example.legacy.Database;
import com.example.legacy.Users;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.UUID;

/** A web application that uses its database while it starts. */
public final class Shop implements ServletContextListener {
  private static final boolean BRINGS_BLOOMGATE = Database.URL.startsWith("jdbc:bloom:");

  @Override
  public void contextInitialized(ServletContextEvent event) {
    try {
      Class.forName(System.getProperty("db.driver"));
      if (BRINGS_BLOOMGATE) {
        Class.forName("io.bloomgate.BloomDriver");
      }
      try (Connection connection =
          DriverManager.getConnection(Database.URL, Database.USER, Database.PASSWORD)) {
        Users.check("deployment " + UUID.randomUUID(), connection, connection);
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void contextDestroyed(ServletContextEvent event) {
    try {
      if (BRINGS_BLOOMGATE) {
        Class.forName("io.bloomgate.Bloomgate").getMethod("shutdown").invoke(null);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot shut Bloomgate down", e);
    }
  }
}
