package com.example.legacy;

import static com.example.legacy.Database.PASSWORD;
import static com.example.legacy.Database.URL;
import static com.example.legacy.Database.USER;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.h2.api.DatabaseEventListener;
import org.h2.jdbc.JdbcConnection;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.MariaDbPoolDataSource;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.util.HostSpec;

/** Arms a guard, then writes a key by a route that no wrapper can stand in. */
public final class SideDoors {
  private static final String EMAIL = "side@example.com";

  private SideDoors() {}

  public static void main(String[] args) throws Exception {
    try (Connection reader = Database.open()) {
      Guards.await("ARMED");
      System.out.println("before: " + Users.whoAnswers(reader));
      if (args[0].equals("function")) {
        writeFromFunctions(reader);
      } else {
        try (Connection writer = open(args[0])) {
          Users.add(writer, EMAIL);
        }
      }
      System.out.println("found: " + Users.has(reader, EMAIL));
      System.out.println("after: " + Users.whoAnswers(reader));
      System.out.println("reason: " + Guards.text("Reason"));
    }
  }

  @SuppressWarnings("StatementSwitchToExpressionSwitch") // This is also compiled as Java 8.
  private static Connection open(String door) throws Exception {
    String withLogin = URL + "?user=" + USER + "&password=" + PASSWORD;
    switch (door) {
      case "JdbcConnection":
        return new JdbcConnection(URL, null, USER, PASSWORD, false);
      case "listener":
        DriverManager.getConnection(
                URL + ";DATABASE_EVENT_LISTENER='" + Listener.class.getName() + "'", USER, PASSWORD)
            .close();
        return Listener.opened;
      case "PgConnection":
        Properties info = org.postgresql.Driver.parseURL(withLogin, null);
        HostSpec host = new HostSpec("127.0.0.1", Integer.parseInt(info.getProperty("PGPORT")));
        return new PgConnection(new HostSpec[] {host}, info, URL);
      case "static connect":
        return org.mariadb.jdbc.Driver.connect(Configuration.parse(withLogin));
      case "MariaDbPoolDataSource":
        return new MariaDbPoolDataSource(withLogin + "&maxPoolSize=1").getConnection();
      case "pool=true":
        return DriverManager.getConnection(withLogin + "&pool=true&maxPoolSize=1");
      case "unsupported driver":
        new FakeDriver("H2").connect("jdbc:fake:", Database.credentials()).close();
        return Database.connect();
      case "failing hook":
        new FakeDriver(null).connect("jdbc:fake:", Database.credentials()).close();
        return Database.connect();
      default:
        Class.forName(door);
        return Database.connect();
    }
  }

  private static void writeFromFunctions(Connection connection) throws Exception {
    try (Statement statement = connection.createStatement()) {
      statement.execute("CREATE ALIAS sign_up FOR '" + SideDoors.class.getName() + ".signUp'");
      Guards.await("ARMED");
      statement.execute("CALL sign_up()");
    }
    Guards.await("ARMED");
  }

  /** Connects while H2 is still opening another connection on the same thread. */
  public static final class Listener implements DatabaseEventListener {
    static Connection opened;

    @Override
    public void init(String url) {
      try {
        opened = Database.connect();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Runs inside H2. */
  public static void signUp() throws SQLException {
    Users.add((JdbcConnection) DriverManager.getConnection("jdbc:default:connection"), EMAIL);
  }
}
