package io.bloomgate.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The databases that tests run against. Each is started on first use, on a free loopback port, and
 * is stopped and deleted when the JVM ends.
 */
@SuppressWarnings("ImmutableEnumChecker") // A constant stands for this JVM's running servers.
public enum Server {
  H2(new H2Engine(false), null),
  H2_TCP(new H2Engine(true), null),
  POSTGRESQL(
      new PostgresEngine("POSTGRESQL"),
      new Installation("POSTGRESQL18", new PostgresEngine("POSTGRESQL18"))),
  MARIADB(new MySqlEngine("MARIADB"), new Installation("MARIADB", new MySqlEngine("MARIADB"))),
  MYSQL(new MySqlEngine("MYSQL"), new Installation("MYSQL84", new MySqlEngine("MYSQL84")));

  private static final AtomicInteger databases = new AtomicInteger();

  private final Map<String, Installation> releases = new ConcurrentHashMap<>();
  private final Installation first;
  private final Installation second;

  Server(Engine engine, Installation second) {
    this.first = new Installation(name(), engine);
    this.second = second;
  }

  /** Whether this machine has the server's programs. */
  public boolean isAvailable() {
    return first.isAvailable();
  }

  /**
   * Creates an empty database. Where the server is not installed the test is skipped, or fails
   * under {@code -Dservers.required}.
   */
  public TestDatabase create() {
    return create(first, "test" + databases.incrementAndGet());
  }

  /** As {@link #create}, on a second server: PostgreSQL 18, MySQL 8.4, or another MariaDB. */
  public TestDatabase createOnSecond() {
    return createOnSecond("test" + databases.incrementAndGet());
  }

  TestDatabase createOnSecond(String name) {
    return create(second, name);
  }

  /** As {@link #create}, on the release that {@code BLOOMGATE_release_HOME} names. */
  public TestDatabase createOn(String release) {
    Installation installation =
        releases.computeIfAbsent(
            release,
            name ->
                new Installation(
                    name, this == POSTGRESQL ? new PostgresEngine(name) : new MySqlEngine(name)));
    return create(installation, "test" + databases.incrementAndGet());
  }

  /** As {@link #create}, on a MySQL or MariaDB server that is started for this database alone. */
  public TestDatabase createOnNewServer() {
    return create(
        new Installation(name(), new MySqlEngine(name())), "test" + databases.incrementAndGet());
  }

  private synchronized TestDatabase create(Installation installation, String name) {
    Engine engine = running(installation);
    try {
      engine.create(name);
      return new TestDatabase(this, engine, name);
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot create a database on " + this, e);
    }
  }

  /** Starts a standby of PostgreSQL or MariaDB, which gets the databases created from now on. */
  public Standby startStandby() throws IOException, SQLException {
    return new Standby(this, (NativeEngine) running(first));
  }

  /** Ends every connection and comes back on the same port, with the same data. */
  public synchronized void restart() {
    try {
      running(first).restart();
    } catch (IOException | SQLException e) {
      throw new IllegalStateException("Cannot restart " + this, e);
    }
  }

  private Engine running(Installation installation) {
    String only = System.getProperty("servers");
    if (only != null && !List.of(only.split(",")).contains(name())) {
      abort(this + " is not among -Dservers=" + only);
    }
    return installation.running();
  }
}
