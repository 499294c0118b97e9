package com.example.legacy;

import java.io.Reader;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import org.postgresql.PGConnection;

/**
 * Reads and writes as an old application does, and prints all that it sees. Lines that start with #
 * say what the guards did.
 */
public final class Stack {
  private interface Step {
    void run() throws Exception;
  }

  private static final boolean ATTACHED = Boolean.getBoolean("attached");
  private static final boolean MYSQL = Database.VENDOR.matches("mysql|mariadb");
  private static final boolean POSTGRESQL = Database.VENDOR.equals("postgresql");

  private final Connection reader;
  private final Connection writer;

  private Stack(Connection reader, Connection writer) {
    this.reader = reader;
    this.writer = writer;
  }

  public static void main(String[] args) throws Exception {
    try (Connection reader = Database.connect();
        Connection writer = Database.connect()) {
      Stack stack = new Stack(reader, writer);
      stack.migrate();
      stack.lookUp();
      stack.write();
      stack.holdTransactions();
      stack.race();
      if (Database.URL.contains("autoReconnect")) {
        stack.reconnect();
      }
    }
  }

  private void migrate() throws Exception {
    execute(
        ("CREATE TABLE users (id " + (POSTGRESQL ? "BIGSERIAL" : "BIGINT AUTO_INCREMENT"))
            + " PRIMARY KEY, email VARCHAR(100) NOT NULL UNIQUE, name VARCHAR(100))",
        "INSERT INTO users (email, name) VALUES ('ann@example.com', 'ann')");
    execute("CREATE TABLE notes (tag INT)"); // H2 1.4 trips over a table without constraints.
    if (MYSQL) {
      execute("CREATE PROCEDURE open_transaction() START TRANSACTION");
    }
    awaitRest();
  }

  private void lookUp() throws Exception {
    for (String query :
        new String[] {
          "SELECT * FROM users WHERE email = ?",
          "SELECT COUNT(*) FROM users u WHERE u.email = ?",
          "SELECT MAX(id) AS newest FROM users WHERE email IN (?)",
          "SELECT email FROM users WHERE id = ?"
        }) {
      boolean byId = query.endsWith("id = ?");
      long before = Guards.count("Answered");
      for (int i = 0; i < 6; i++) {
        try (PreparedStatement select = reader.prepareStatement(query)) {
          if (byId) {
            select.setLong(1, 1 + 1000 * i);
          } else {
            select.setString(1, i == 0 ? "ann@example.com" : "absent" + i);
          }
          print(select.executeQuery());
        }
      }
      report(query, Guards.count("Answered") > before);
    }
  }

  private static void print(ResultSet rows) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    StringBuilder line = new StringBuilder();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      line.append(columns.getColumnLabel(i) + " " + columns.getColumnTypeName(i) + " ");
      line.append(columns.getPrecision(i) + " " + columns.isNullable(i) + "; ");
    }
    while (rows.next()) {
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        Object value = rows.getObject(i);
        line.append(value + " " + (value == null ? rows.wasNull() : value.getClass()) + "; ");
      }
    }
    System.out.println(line);
  }

  private void write() throws Exception {
    long scans = Guards.count("Rebuilds");
    stores("bound", () -> Users.add(writer, "bound"));
    stores(
        "batched",
        () -> {
          try (PreparedStatement insert =
              writer.prepareStatement(
                  "INSERT INTO users (email) VALUES (?)", Statement.RETURN_GENERATED_KEYS)) {
            insert.setString(1, "batched");
            insert.addBatch();
            insert.executeBatch();
            ResultSet keys = insert.getGeneratedKeys();
            System.out.println("generated: " + (keys.next() && hasId(keys.getLong(1))));
          }
        });
    stores("ann!", () -> execute("UPDATE users SET email = CONCAT(name, '!') WHERE id = 1"));
    // While an insert's id is unknown, the ids below the generator's next are still answered.
    writer.setAutoCommit(false);
    Users.add(writer, "open");
    long before = Guards.count("Answered");
    for (long id = -5; id < 0; id++) {
      System.out.println("found " + id + ": " + hasId(id));
    }
    report("ids during an insert", Guards.count("Answered") > before);
    stores("open", () -> writer.setAutoCommit(true));
    System.out.println("found 4: " + hasId(4));
    report("no scan", ATTACHED && Guards.count("Rebuilds") == scans);

    stores("anns", () -> execute("UPDATE users SET email = CONCAT(name, 's') WHERE name > ''"));
    if (POSTGRESQL) {
      Reader row = new StringReader("copied\n");
      stores(
          "copied",
          () ->
              writer
                  .unwrap(PGConnection.class)
                  .getCopyAPI()
                  .copyIn("COPY users (email) FROM STDIN", row));
    }
  }

  /** Only the driver's own record shows the transaction that a procedure has left open. */
  private void holdTransactions() throws Exception {
    String[] openers =
        MYSQL ? new String[] {"BEGIN", "CALL open_transaction()"} : new String[] {"BEGIN"};
    for (String opener : openers) {
      stores(
          opener,
          () -> {
            execute(opener);
            Users.add(writer, opener);
            Guards.rebuild();
            Thread.sleep(ATTACHED ? 300 : 0); // A scan that does not wait has ended by then.
            execute("COMMIT");
          });
    }
  }

  /** Commits go on until the background has scanned several times among them. */
  private void race() throws Exception {
    long target = Guards.count("Rebuilds") + 6;
    int count = 0;
    for (; ATTACHED && Guards.count("Rebuilds") < target; count++) {
      writer.setAutoCommit(false);
      Users.add(writer, "raced" + count);
      Guards.rebuild();
      writer.setAutoCommit(true);
      expect("raced" + count);
    }
    awaitRest();
    for (int i = 0; i < count; i++) {
      expect("raced" + i);
    }
    report("after a race", Users.whoAnswers(reader).equals("filter"));
  }

  private void expect(String key) throws SQLException {
    if (!Users.has(reader, key)) {
      System.out.println("LOST: " + key);
    }
  }

  /** The new session has no temporary table, which would hide the guarded one. */
  private void reconnect() throws Exception {
    try (Statement statement = reader.createStatement()) {
      ResultSet id = statement.executeQuery("SELECT CONNECTION_ID()");
      id.next();
      long session = id.getLong(1);
      statement.execute("CREATE TEMPORARY TABLE users (email VARCHAR(100))");
      execute("KILL " + session);
    }
    for (int i = 0; i < 3; i++) {
      try {
        Users.has(reader, "bound");
      } catch (SQLException e) {
        // The driver reports the loss once, and reconnects.
      }
    }
    stores("reconnected", () -> Users.add(reader, "reconnected"));
  }

  private void stores(String key, Step step) throws Exception {
    boolean before = Users.has(reader, key);
    step.run();
    boolean atOnce = Users.has(reader, key);
    boolean answers = false;
    for (int i = 0; ATTACHED && !answers && i < 1000; i++) {
      Thread.sleep(10);
      answers = Users.whoAnswers(reader).equals("filter");
    }
    System.out.println(key + ": " + before + " " + atOnce + " " + Users.has(reader, key));
    report("after " + key, answers);
  }

  private static void awaitRest() throws Exception {
    for (int calm = 0; ATTACHED && calm < 5; Thread.sleep(20)) {
      Guards.await("ARMED");
      calm = Guards.text("BuildProgress").equals("1.0") ? calm + 1 : 0;
    }
  }

  private static void report(String what, boolean holds) {
    System.out.println("# " + what + ": " + holds);
  }

  private boolean hasId(long id) throws SQLException {
    try (PreparedStatement select = reader.prepareStatement("SELECT 1 FROM users WHERE id = ?")) {
      select.setLong(1, id);
      return select.executeQuery().next();
    }
  }

  private void execute(String... sql) throws SQLException {
    try (Statement statement = writer.createStatement()) {
      for (String text : sql) {
        statement.execute(text);
      }
    }
  }
}
