package io.bloomgate.writers.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.Bloomgate;
import io.bloomgate.runtime.Log;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.UUID;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** The child JVM of an {@link Instance}. Each socket drives one JDBC connection, a line a call. */
final class Application {
  private static final MBeanServer JMX = ManagementFactory.getPlatformMBeanServer();

  private Connection connection;

  private Application() {}

  public static void main(String[] arguments) throws IOException {
    try {
      Log.sendTo(System.err::println);
    } catch (NoClassDefFoundError released) {
      // An earlier release has it elsewhere, and logs through java.util.logging.
    }
    ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    System.out.println(listener.getLocalPort());
    new Thread(() -> accept(listener)).start();
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }

  private static void accept(ServerSocket listener) {
    try {
      while (true) {
        Socket socket = listener.accept();
        new Thread(() -> new Application().serve(socket)).start();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      var out = new PrintStream(socket.getOutputStream(), true, UTF_8);
      socket.setTcpNoDelay(true);
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        String reply;
        try {
          reply = "ok " + run(line.split("\t", -1));
        } catch (SQLException | JMException | RuntimeException e) {
          reply = e.toString().replace('\n', ' ');
        }
        out.print(reply + "\n");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Object run(String[] words) throws SQLException, JMException {
    switch (words[0]) {
      case "connect" -> {
        Properties properties = new Properties();
        for (int i = 2; i < words.length; i += 2) {
          properties.setProperty(words[i], words[i + 1]);
        }
        connection = DriverManager.getConnection(words[1], properties);
      }
      case "close" -> connection.close();
      case "shutdown" -> Bloomgate.shutdown();
      case "begin" -> connection.setAutoCommit(false);
      case "commit" -> connection.setAutoCommit(true);
      case "execute" -> {
        try (Statement statement = connection.createStatement()) {
          statement.execute(words[1]);
        }
      }
      case "insert" -> {
        try (var insert = connection.prepareStatement("INSERT INTO users (email) VALUES (?)")) {
          for (int i = 1; i < words.length; i++) {
            insert.setString(1, words[i]);
            insert.addBatch();
          }
          insert.executeBatch();
        }
      }
      case "missing" -> {
        for (int i = 1; i < words.length; i++) {
          if (!finds(words[i])) {
            return words[i];
          }
        }
      }
      case "has" -> {
        try (PreparedStatement lookup = connection.prepareStatement(words[1])) {
          for (int i = 2; i < words.length; i++) {
            lookup.setInt(i - 1, Integer.parseInt(words[i]));
          }
          return lookup.executeQuery().next();
        }
      }
      case "answered" -> {
        long before = (Long) JMX.getAttribute(guard(), "Answered");
        for (int i = Integer.parseInt(words[1]); i > 0; i--) {
          if (finds(UUID.randomUUID().toString())) {
            throw new IllegalStateException("Found a key that nobody wrote");
          }
        }
        return (Long) JMX.getAttribute(guard(), "Answered") - before;
      }
      case "attribute" -> {
        return JMX.getAttribute(words.length > 2 ? guard(words[2]) : guard(), words[1]);
      }
      case "rebuild" -> JMX.invoke(guard(), "rebuild", null, null);
      case "mode" ->
          JMX.invoke(
              guard(), "setMode", new Object[] {words[1]}, new String[] {"java.lang.String"});
      default -> throw new IllegalArgumentException(words[0]);
    }
    return "";
  }

  private boolean finds(String key) throws SQLException {
    try (PreparedStatement lookup =
        connection.prepareStatement("SELECT email FROM users WHERE email = ?")) {
      lookup.setString(1, key);
      return lookup.executeQuery().next();
    }
  }

  private static ObjectName guard() throws JMException {
    return guard("emails");
  }

  private static ObjectName guard(String name) throws JMException {
    ObjectName pattern = new ObjectName("io.bloomgate:type=Guard,name=" + name + ",*");
    return JMX.queryNames(pattern, null).iterator().next();
  }
}
