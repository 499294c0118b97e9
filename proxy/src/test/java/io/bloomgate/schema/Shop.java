package io.bloomgate.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.contract.Seen;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.feed.Followed;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/**
 * A guard on a schema of the test's own, under one value of {@code writers}, with the plain driver
 * as the oracle.
 */
final class Shop implements AutoCloseable {
  private static final int ROUNDS = 12;
  private static RedisServer redis;

  interface Step {
    void run(int round) throws Exception;
  }

  final Rig rig;
  Connection connection;
  private final String writers;
  private String lookup;
  private String storedKeys;
  private IntFunction<Object[]> absentKey;
  private int probes;

  /** In the DDL, {@code %id} stands for a generated primary key. */
  Shop(Server server, String writers, String... ddl) throws Exception {
    this.writers = writers;
    rig = Rig.empty(server).set("guard.emails.column", null).set("writers", writers);
    rig.database.execute(
        Arrays.stream(ddl)
            .map(sql -> sql.replace("%id", rig.generatedId()))
            .toArray(String[]::new));
  }

  /** Each server with {@code this-jvm}, and two of them with the other values. */
  static Stream<Arguments> everywhere() {
    return Stream.concat(
        Stream.of(Server.H2, Server.POSTGRESQL, Server.MARIADB, Server.MYSQL)
            .map(server -> Arguments.of(server, "this-jvm")),
        Stream.of(
            Arguments.of(Server.POSTGRESQL, "any"),
            Arguments.of(Server.MARIADB, "any"),
            Arguments.of(Server.POSTGRESQL, "redis"),
            Arguments.of(Server.MARIADB, "redis")));
  }

  static Stream<Arguments> onServers() {
    return everywhere().filter(arguments -> arguments.get()[0] != Server.H2);
  }

  static Stream<Arguments> onPostgres() {
    return everywhere().filter(arguments -> arguments.get()[0] == Server.POSTGRESQL);
  }

  /**
   * Connects, and waits until the guard is armed.
   *
   * @param guard its column, or its query
   * @param absent a key that no row will have, for each number
   */
  Shop guard(String guard, String table, String columns, IntFunction<Object[]> absent)
      throws Exception {
    absentKey = absent;
    lookup =
        guard.startsWith("SELECT")
            ? guard
            : "SELECT 1 FROM " + table + " WHERE " + columns.replace(", ", " = ? AND ") + " = ?";
    storedKeys = "SELECT " + columns + " FROM " + table;
    rig.set(guard.startsWith("SELECT") ? "guard.emails.query" : "guard.emails.column", guard);
    if (writers.equals("any")) {
      new Followed(rig).allow(table);
    } else if (writers.equals("redis")) {
      redis = redis != null ? redis : RedisServer.redis();
      rig.set("redis.url", redis.url()).set("lease", "200ms");
    }
    connection = rig.armed();
    return this;
  }

  void update(String sql, Object... values) throws SQLException {
    Rig.update(connection, sql, values);
  }

  void execute(String... sql) throws SQLException {
    Rig.execute(connection, sql);
  }

  /**
   * After each round of writes every stored key is found at once, most absent ones are answered,
   * and nothing is scanned.
   */
  void assertAnswersWhile(Step writes) throws Exception {
    awaitAnswers();
    long rebuilds = rig.count("Rebuilds");
    writes.run(0);
    assertFindsAll();
    awaitAnswers();
    int answered = 0;
    // A busy machine may stall the reader for a while, but not in every stretch.
    for (int stretch = 0; stretch < 3 && answered < ROUNDS * 8; stretch++) {
      answered = 0;
      for (int round = 1; round <= ROUNDS; round++) {
        writes.run(stretch * ROUNDS + round);
        assertFindsAll();
        answered += probe(10);
      }
    }
    assertThat(answered).as(rig.reason()).isGreaterThanOrEqualTo(ROUNDS * 8);
    assertThat(rig.count("Rebuilds")).as(rig.reason()).isEqualTo(rebuilds);
    assertThat(rig.count("Mismatches")).isZero();
  }

  /** Every stored key is found at once, and again when the guard answers. */
  void assertRecovers() throws SQLException {
    assertFindsAll();
    awaitAnswers();
    assertFindsAll();
  }

  void awaitAnswers() {
    Eventually.passes(
        () -> assertThat(probe(10)).as(() -> rig.state() + " " + rig.reason()).isGreaterThan(7));
  }

  /** Returns how many of so many absent keys the filter answered. */
  int probe(int count) throws SQLException {
    long before = rig.count("Answered");
    for (int i = 0; i < count; i++) {
      assertThat(finds(connection, absentKey.apply(++probes))).isFalse();
    }
    return (int) (rig.count("Answered") - before);
  }

  void assertFindsAll() throws SQLException {
    List<Object[]> keys = new ArrayList<>();
    try (Statement statement = rig.oracle().createStatement();
        ResultSet rows = statement.executeQuery(storedKeys)) {
      while (rows.next()) {
        Object[] key = new Object[rows.getMetaData().getColumnCount()];
        for (int i = 0; i < key.length; i++) {
          key[i] = rows.getObject(i + 1);
        }
        keys.add(key);
      }
    }
    assertThat(keys).isNotEmpty();
    for (Object[] key : keys) {
      assertThat(finds(connection, key)).as(Arrays.toString(key)).isTrue();
    }
  }

  boolean finds(Connection on, Object... key) throws SQLException {
    try (PreparedStatement statement = on.prepareStatement(lookup)) {
      Seen.bind(statement, key);
      return statement.executeQuery().next();
    }
  }

  static Object[] key(Object... values) {
    return values;
  }

  static Object[] absentText(int number) {
    return key("nobody" + number);
  }

  /** Alternately below every id and far above. */
  static Object[] absentId(int number) {
    return key(number % 2 == 0 ? -(long) number : 987_654_321L + number);
  }

  @Override
  public void close() throws SQLException {
    rig.close();
  }
}
