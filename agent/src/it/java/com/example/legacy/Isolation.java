package com.example.legacy;

import java.sql.Connection;
import java.sql.Driver;
import java.util.ServiceLoader;
import java.util.logging.LogManager;
import javax.management.MBeanServerFactory;
import org.slf4j.LoggerFactory;

/** An application with its own SLF4J, Metrics and Byte Buddy, and its own log manager. */
public final class Isolation {
  private Isolation() {}

  /** Application servers choose theirs like this, and do not boot if an agent was quicker. */
  public static final class OwnLogManager extends LogManager {}

  public static void main(String[] args) throws Exception {
    System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
    System.out.println("own log manager: " + (LogManager.getLogManager() instanceof OwnLogManager));
    System.out.println("JMX started: " + !MBeanServerFactory.findMBeanServer(null).isEmpty());
    System.out.println("threads before connecting: " + Guards.threads());

    try (Connection connection = Database.open()) {
      Users.check("connection", connection, connection);
    }
    LoggerFactory.getLogger("app").info("the application's own log");
    for (String name : args) {
      System.out.println(name + ": " + origin(name));
    }
    for (Driver driver : ServiceLoader.load(Driver.class)) {
      System.out.println("service: " + driver.getClass().getName());
    }
  }

  private static String origin(String className) {
    try {
      String path =
          Class.forName(className).getProtectionDomain().getCodeSource().getLocation().getPath();
      return path.substring(path.lastIndexOf('/') + 1);
    } catch (ClassNotFoundException e) {
      return "invisible";
    }
  }
}
