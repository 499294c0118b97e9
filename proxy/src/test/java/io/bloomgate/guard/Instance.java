package io.bloomgate.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.contract.Rig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Another process of the application, which does as its standard input says. */
public final class Instance implements AutoCloseable {
  private final Process process;
  private final BufferedReader replies;

  Instance(Rig rig, String heap) throws IOException {
    this(rig, rig.database.url(), heap);
  }

  public Instance(Rig rig, String url, String heap) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx" + heap, "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Instance.class.getName()));
    command.add(url.replaceFirst("jdbc:", "jdbc:bloom:"));
    rig.properties().forEach((key, value) -> command.add(key + "=" + value));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    replies = process.inputReader(UTF_8);
  }

  public String ask(String order) throws IOException {
    process.getOutputStream().write((order + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    return replies.readLine();
  }

  /** As {@code kill -9}. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] arguments) throws Exception {
    Properties properties = new Properties();
    for (String property : List.of(arguments).subList(1, arguments.length)) {
      properties.setProperty(property.split("=", 2)[0], property.split("=", 2)[1]);
    }
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (Connection connection = DriverManager.getConnection(arguments[0], properties)) {
      for (String order; (order = orders.readLine()) != null; ) {
        System.out.println(obey(connection, order.split(" ", 2)[0], order.split(" ", 2)[1]));
      }
    }
  }

  private static Object obey(Connection connection, String verb, String argument)
      throws SQLException {
    return switch (verb) {
      case "insert" -> Rig.update(connection, Rig.INSERT, argument);
      case "find" -> Rig.finds(connection, argument);
      case "execute" -> {
        Rig.execute(connection, argument);
        yield "done";
      }
      case "prepare-distinct" -> {
        for (int i = 0; i < Integer.parseInt(argument); i++) {
          // MariaDB's driver prepares on the client, so this costs only what Bloomgate does.
          connection.prepareStatement("SELECT id AS c" + i + " FROM users WHERE email = ?").close();
        }
        yield "done";
      }
      case "write-keys" -> writeKeys(connection, Integer.parseInt(argument));
      default -> throw new IllegalArgumentException(verb);
    };
  }

  private static String writeKeys(Connection connection, int count) throws SQLException {
    connection.setAutoCommit(false);
    try (PreparedStatement insert =
        connection.prepareStatement(Rig.INSERT + ", (?, 1)".repeat(999))) {
      for (int key = 0; key < count; ) {
        for (int i = 1; i <= 1000; i++) {
          insert.setString(i, String.valueOf(10_000_000 + key++));
        }
        insert.executeUpdate();
      }
    }
    connection.setAutoCommit(true);
    return "done";
  }
}
