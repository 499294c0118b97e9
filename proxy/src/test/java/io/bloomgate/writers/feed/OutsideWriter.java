package io.bloomgate.writers.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.postgresql.PGConnection;

/** Keeps giving {@code users} new keys, in every way and without Bloomgate. */
final class OutsideWriter implements AutoCloseable {
  record Commit(String key, long at) {}

  final Queue<Commit> commits = new ConcurrentLinkedQueue<>();

  private final Rig rig;
  private final FutureTask<Void> task = new FutureTask<>(this::write);
  private volatile boolean stopped;

  OutsideWriter(Followed followed) throws SQLException {
    rig = followed.rig;
    String copy = "INSERT INTO users (email, tenant_id) VALUES (NEW.email, 1)";
    followed.outside("CREATE TABLE invitations (email VARCHAR(99))");
    if (rig.isMySql()) {
      followed.setGlobal("local_infile", "1");
      followed.outside("CREATE TRIGGER accept AFTER INSERT ON invitations FOR EACH ROW " + copy);
    } else {
      followed.outside(
          "CREATE FUNCTION accept() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN "
              + copy
              + "; RETURN NEW; END$$",
          "CREATE TRIGGER accept AFTER INSERT ON invitations FOR EACH ROW"
              + " EXECUTE FUNCTION accept()");
    }
    new Thread(task, "outside-writer").start();
  }

  private Void write() throws SQLException, IOException, InterruptedException {
    String url = rig.database.url() + (rig.isMySql() ? "?allowLoadLocalInfile=true" : "");
    try (Connection connection = DriverManager.getConnection(url, rig.database.credentials())) {
      for (int i = 0; !stopped; i++) {
        String key = "outside" + i + "@example.com";
        switch (i % 5) {
          case 0 -> Rig.execute(connection, Followed.insert(key));
          case 1 -> Rig.update(connection, "INSERT INTO invitations VALUES (?)", key);
          case 2 -> load(connection, key);
          case 3 -> {
            Rig.execute(connection, Followed.insert("old"));
            Rig.update(connection, "UPDATE users SET email = ? WHERE email = 'old'", key);
          }
          default -> {
            connection.setAutoCommit(false);
            Rig.execute(connection, rig.isMySql() ? "DO 0" : "SET LOCAL synchronous_commit = off");
            Rig.execute(connection, "SAVEPOINT s", Followed.insert(key));
            connection.setAutoCommit(true);
          }
        }
        commits.add(new Commit(key, System.nanoTime()));
        Thread.sleep(1);
      }
    }
    return null;
  }

  private void load(Connection connection, String key) throws SQLException, IOException {
    InputStream row = new ByteArrayInputStream((key + "\t1\n").getBytes(UTF_8));
    if (!rig.isMySql()) {
      String copy = "COPY users (email, tenant_id) FROM STDIN";
      connection.unwrap(PGConnection.class).getCopyAPI().copyIn(copy, row);
      return;
    }
    try (Statement statement = connection.createStatement()) {
      if (rig.server == Server.MARIADB) {
        statement.unwrap(org.mariadb.jdbc.Statement.class).setLocalInfileInputStream(row);
      } else {
        statement.unwrap(com.mysql.cj.jdbc.JdbcStatement.class).setLocalInfileInputStream(row);
      }
      statement.execute("LOAD DATA LOCAL INFILE 'rows' INTO TABLE users (email, tenant_id)");
    }
  }

  @Override
  public void close() throws ExecutionException {
    stopped = true;
    try {
      task.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
