package io.bloomgate.contract;

import io.bloomgate.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;

/** The tables of the {@link Model}, and each way in which a row of {@code users} gets its keys. */
final class ModelWrites {
  /** Keys are numbered, and all the action is around the newest. */
  private static final int WINDOW = 24;

  private static final String INSERT = "INSERT INTO users (id, email, tenant_id) VALUES (?, ?, ?)";
  private static final String GENERATE = "INSERT INTO users (email, tenant_id) VALUES (?, ?)";

  /** Bloomgate cannot work this out, and has to read the row back. */
  private static final String COMPUTED = "REPLACE(?, 'q', 'k')";

  private final Rig rig;
  private final Random random;
  private long newest = WINDOW;
  private String touched = "none";
  private long touchedId;
  private long owners;

  /** Generated ids rise from 1, and explicit ones fall from -1. */
  private long generated;

  private long explicit = -1;

  ModelWrites(Rig rig, Random random) {
    this.rig = rig;
    this.random = random;
  }

  /** Only the few users who have an owner take their email from it. */
  String[] schema() {
    List<String> ddl = new ArrayList<>();
    ddl.add("CREATE TABLE owners (id BIGINT PRIMARY KEY, email VARCHAR(40), UNIQUE (id, email))");
    ddl.add(
        """
        CREATE TABLE users (id %s, email VARCHAR(40), tenant_id INT, owner BIGINT,
          FOREIGN KEY (owner, email) REFERENCES owners (id, email)
          ON UPDATE CASCADE ON DELETE CASCADE)"""
            .formatted(rig.generatedId()));
    ddl.add("CREATE INDEX ix_email ON users (email)");
    ddl.add("CREATE TABLE invitations (email VARCHAR(40))");
    ddl.add("CREATE TABLE history (email VARCHAR(40))");
    // H2's triggers and procedures are Java, which Bloomgate does not read.
    if (!rig.isH2()) {
      String signUp = "INSERT INTO users (email, tenant_id) VALUES (%s, 1)";
      ddl.addAll(trigger("invite", "AFTER INSERT ON invitations", signUp.formatted("NEW.email")));
      ddl.addAll(
          trigger("remember", "AFTER UPDATE ON users", "INSERT INTO history VALUES (OLD.email)"));
      ddl.add(
          "CREATE PROCEDURE sign_up(p VARCHAR(40)) "
              + (rig.isMySql() ? "%s" : "LANGUAGE sql AS $$ %s $$")
                  .formatted(signUp.formatted("p")));
    }
    return ddl.toArray(String[]::new);
  }

  private List<String> trigger(String name, String when, String body) {
    String trigger = "CREATE TRIGGER " + name + " " + when + " FOR EACH ROW ";
    return rig.isMySql()
        ? List.of(trigger + body)
        : List.of(
            "CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN %s; RETURN NEW; END $$"
                .formatted(name, body.replace("SET NEW", "NEW")),
            trigger + "EXECUTE FUNCTION " + name + "()");
  }

  /** Adds or drops a trigger that changes the email of new rows. */
  void switchTrigger(Connection connection) throws SQLException {
    Rig.execute(
        connection,
        "DROP TRIGGER IF EXISTS respell" + (rig.server == Server.POSTGRESQL ? " ON users" : ""));
    if (!rig.isH2() && random.nextInt(3) == 0) {
      String body = "SET NEW.email = " + COMPUTED.replace("?", "NEW.email");
      Rig.execute(
          connection, trigger("respell", "BEFORE INSERT ON users", body).toArray(String[]::new));
    }
  }

  /** The values of a lookup, for a row that has just been written or is about to be. */
  Object[] wanted(ModelKey key) {
    boolean again = random.nextInt(5) == 0;
    int back = random.nextInt(2 * WINDOW) - WINDOW / 2;
    String email = again ? touched : spell(newest - back);
    long id = again ? touchedId : random.nextBoolean() ? generated - back : explicit + back;
    return switch (key) {
      case EMAIL -> new Object[] {email};
      case ID -> new Object[] {id};
      case PAIR -> new Object[] {tenant(), email};
    };
  }

  private String spell(long number) {
    String key = "k" + number + "@x";
    return switch (random.nextInt(12)) {
      case 0 -> key.toUpperCase(Locale.ROOT);
      case 1 -> key + " ";
      case 2 -> key.replace('k', 'ķ');
      default -> key;
    };
  }

  private String recentKey() {
    touched = spell(newest - random.nextInt(WINDOW));
    return touched;
  }

  private String newKey() {
    return random.nextInt(6) == 0 ? recentKey() : spell(++newest);
  }

  /** What {@link #COMPUTED} turns into a new key. */
  private String misspelt() {
    touched = newKey();
    return touched.replace('k', 'q');
  }

  private int tenant() {
    return 1 + random.nextInt(2);
  }

  private long newId() {
    touchedId = --explicit;
    return touchedId;
  }

  private long recentId() {
    if (random.nextBoolean()) {
      int back = random.nextInt(WINDOW / 2);
      touchedId = random.nextBoolean() ? generated - back : explicit + back;
    }
    return touchedId;
  }

  /** Locks no rows but the new ones. */
  void insert(Connection on) throws SQLException {
    switch (random.nextInt(24)) {
      case 0, 1 ->
          Rig.execute(
              on,
              "INSERT INTO users (tenant_id, email, id) VALUES (1, '%s', %s), (2, '%s', %d)"
                  .formatted(
                      newKey(), random.nextBoolean() ? newId() : "DEFAULT", newKey(), newId()));
      case 2, 3 -> batch(on, INSERT, () -> new Object[] {newId(), newKey(), tenant()});
      case 4, 5 -> batch(on, GENERATE, () -> new Object[] {newKey(), tenant()});
      // The server refuses this one, and PostgreSQL aborts the transaction.
      case 6 -> Rig.update(on, INSERT, newId(), newKey(), 1L << 40);
      case 7 -> Rig.update(on, storing("LOWER(TRIM(?))"), newId(), " " + newKey(), tenant());
      case 8 -> Rig.update(on, storing("CONCAT('k', ?, '@x')"), newId(), ++newest, tenant());
      case 9 -> Rig.update(on, storing(COMPUTED), newId(), misspelt(), tenant());
      case 10 -> Rig.update(on, GENERATE.replaceFirst("\\?", COMPUTED), misspelt(), tenant());
      case 11 -> Rig.update(on, "INSERT INTO invitations VALUES (?)", newKey());
      case 12 ->
          Rig.update(on, rig.isH2() ? GENERATE.replace("?)", "1)") : "CALL sign_up(?)", newKey());
      case 13, 14 -> {
        String email = newKey();
        Rig.update(on, "INSERT INTO owners VALUES (?, ?)", ++owners, email);
        Rig.update(
            on, "INSERT INTO users (owner, email, tenant_id) VALUES (?, ?, 1)", owners, email);
      }
      case 15, 16, 17 -> generate(on);
      case 18 -> Rig.update(on, INSERT, newId(), misspelt(), tenant());
      default -> Rig.update(on, INSERT, newId(), newKey(), tenant());
    }
  }

  private static String storing(String email) {
    return INSERT.replace(" ?,", " " + email + ",");
  }

  private void generate(Connection on) throws SQLException {
    try (PreparedStatement statement =
        on.prepareStatement(GENERATE, Statement.RETURN_GENERATED_KEYS)) {
      Seen.bind(statement, newKey(), tenant());
      statement.executeUpdate();
      ResultSet keys = statement.getGeneratedKeys();
      keys.next();
      generated = keys.getLong(1);
      touchedId = generated;
    }
  }

  /** May lock ranges. */
  void change(Connection on) throws SQLException {
    String delete = "DELETE FROM users WHERE email = ?";
    String update = "UPDATE users SET owner = NULL, ";
    switch (random.nextInt(30)) {
      case 0 -> forgetOldRows(on);
      case 1 -> Rig.update(on, delete + " AND tenant_id = 2", recentKey());
      case 2, 3 -> Rig.update(on, update + "email = ? WHERE email = ?", newKey(), recentKey());
      case 4 -> Rig.update(on, update + "email = ? WHERE id > ?", newKey(), generated - 2);
      case 5, 6 -> Rig.execute(on, delete.replace("?", "'" + recentKey() + "'"));
      case 7, 8 -> batch(on, delete, () -> new Object[] {recentKey()});
      case 9, 10 -> Rig.update(on, "DELETE FROM users WHERE id = ?", recentId());
      case 11 -> Rig.update(on, update + "tenant_id = ? WHERE email = ?", tenant(), recentKey());
      case 12 -> Rig.update(on, update + "tenant_id = 3 - tenant_id WHERE id = ?", recentId());
      case 13 ->
          Rig.update(
              on,
              update + "email = COALESCE(?, email) WHERE tenant_id = ? AND email = ?",
              newKey(),
              tenant(),
              recentKey());
      case 14, 15 -> {
        Rig.update(on, update + "email = " + COMPUTED + " WHERE id = ?", misspelt(), recentId());
        follow(on);
      }
      case 16, 17 -> {
        insert(on);
        follow(on);
      }
      case 18, 19 -> Rig.update(on, "UPDATE owners SET email = ? WHERE id = ?", newKey(), owner());
      case 20 -> Rig.update(on, "DELETE FROM owners WHERE id = ?", owner());
      case 21 -> follow(on);
      case 22 ->
          Rig.update(on, upsert(), random.nextBoolean() ? newId() : explicit, newKey(), tenant());
      default -> Rig.update(on, delete, recentKey());
    }
  }

  private String upsert() {
    if (rig.isH2()) {
      return "MERGE INTO users (id, email, tenant_id) KEY (id) VALUES (?, ?, ?)";
    }
    return INSERT
        + (rig.isMySql()
            ? " ON DUPLICATE KEY UPDATE email = VALUES(email)"
            : " ON CONFLICT (id) DO UPDATE SET email = EXCLUDED.email");
  }

  /** Moves or deletes the row that was touched last, which may still wait to be read back. */
  private void follow(Connection on) throws SQLException {
    long id = touchedId;
    switch (random.nextInt(4)) {
      case 0, 1 -> Rig.update(on, "UPDATE users SET id = ? WHERE id = ?", newId(), id);
      case 2 -> Rig.update(on, "UPDATE users SET tenant_id = ? WHERE email = ?", tenant(), touched);
      default -> Rig.update(on, "DELETE FROM users WHERE email = ?", touched);
    }
  }

  private long owner() {
    return owners - random.nextInt(2);
  }

  private void forgetOldRows(Connection on) throws SQLException {
    Rig.update(
        on,
        "DELETE FROM users WHERE id BETWEEN 1 AND ? OR id BETWEEN ? AND -1",
        generated - 200,
        explicit + 200);
  }

  /** A write whose rows cannot be named. */
  void changeAll(Connection on) throws SQLException {
    Rig.update(
        on,
        "UPDATE users SET owner = NULL, id = id - ?, email = " + COMPUTED + " WHERE id < ?",
        WINDOW / 2,
        misspelt(),
        explicit + 3);
    explicit -= WINDOW / 2;
  }

  /** Empties the table, and has its ids start again. */
  void truncate(Connection on) throws SQLException {
    Rig.execute(on, "TRUNCATE TABLE users" + (rig.isMySql() ? "" : " RESTART IDENTITY"));
    generated = 0;
  }

  private static void batch(Connection on, String sql, Supplier<Object[]> row) throws SQLException {
    try (PreparedStatement statement = on.prepareStatement(sql)) {
      for (int i = 0; i < 3; i++) {
        Seen.bind(statement, row.get());
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }
}
