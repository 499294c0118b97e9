package io.bloomgate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs seeded mutations of the test statements through real drivers and servers, and holds what the
 * recogniser claimed to what happened. {@code -Dsql.rounds} makes the search longer.
 */
class AgreesWithServersTest {
  private static final int ROUNDS = Integer.getInteger("sql.rounds", 3_000);
  private static final Set<String> SAFE_CALLS =
      Set.of("count", "max", "lower", "upper", "concat", "if", "now");

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void stringsAndParametersAreTheOnesThatTheServerReads(Server server) throws SQLException {
    Mutations mutations = new Mutations(syntax(server), 1);
    List<String> disagreements = new ArrayList<>();
    int compared = 0;
    try (TestDatabase database = server.create();
        Connection connection = database.connect()) {
      for (int i = 0; i < ROUNDS; i++) {
        Lexed sql = Lexer.read(mutations.nextSelectList(), syntax(server));
        List<String> expected = selectedValues(sql);
        List<List<String>> rows = expected == null ? null : run(connection, sql);
        if (rows != null) {
          compared++;
          if (!rows.equals(List.of(expected))) {
            disagreements.add(sql.text + " gave " + rows + ", not " + expected);
          }
        }
      }
    }
    assertThat(disagreements).isEmpty();
    assertThat(compared).isGreaterThan(ROUNDS / 30);
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL", "MARIADB", "MYSQL"})
  void lookupsAreFixedAndWritesStoreOnlyTheKeysThatWereRead(Server server) throws SQLException {
    List<String> texts = Mutations.seeds(syntax(server));
    Mutations mutations = new Mutations(syntax(server), 2);
    for (int i = 0; i < ROUNDS; i++) {
      texts.add(mutations.next());
    }
    int lookups = 0;
    int writes = 0;
    try (TestDatabase full = server.create();
        TestDatabase empty = server.create();
        Connection withRows = withTables(full);
        Connection withNone = withTables(empty)) {
      full.execute(
          "INSERT INTO users VALUES (1, 'ann', 1, 'p0'), (2, 'bob', 2, NULL), (3, NULL, 1, 'p1')",
          "INSERT INTO roles VALUES (1, 1, 'p0'), (2, 9, 'admin')");
      for (String text : texts) {
        Lexed sql = Lexer.read(text, syntax(server));
        Plan plan = Recogniser.plan(sql);
        if (plan.lookup != null) {
          lookups += checkLookup(sql, plan.lookup, withRows, withNone) ? 1 : 0;
        } else if (onlyChangesRows(plan)) {
          writes += checkWrites(sql, plan, withRows) ? 1 : 0;
        }
        withRows.rollback();
        withNone.rollback();
      }
    }
    assertThat(lookups).isGreaterThan(50);
    assertThat(writes).isGreaterThan(30);
  }

  private static boolean checkLookup(
      Lexed sql, Lookup lookup, Connection withRows, Connection withNone) {
    boolean absent =
        lookup.matches.stream()
            .anyMatch(
                match ->
                    isUsers(match.table)
                        && match.column.text.equalsIgnoreCase("email")
                        && match.keys.stream().allMatch(key -> value(sql, key.index) != null));
    List<List<String>> rows = absent ? run(withRows, sql) : null;
    if (rows == null) {
      return false;
    }
    assertThat(rows).as("%s", sql.text).hasSizeLessThanOrEqualTo(lookup.oneRow ? 1 : 0);
    List<List<String>> overNothing = run(withNone, sql);
    assertThat(overNothing == null ? rows : overNothing).as("%s", sql.text).isEqualTo(rows);
    return true;
  }

  private static boolean checkWrites(Lexed sql, Plan plan, Connection connection) {
    Set<String> foreseen = new HashSet<>(Set.of("ann", "bob"));
    for (Write write : plan.writes) {
      for (int i = 0; isUsers(write.table) && i < write.sources.size(); i++) {
        if (write.columns == null ? i == 1 : write.columns.get(i).text.equalsIgnoreCase("email")) {
          Source source = write.sources.get(i);
          source.values.forEach(value -> foreseen.add(value(sql, value.index)));
          for (Formula formula : source.formulas) {
            Object result = formula.evaluate(value -> value(sql, value.index));
            foreseen.add(result instanceof String text ? text : null);
          }
          if (source.computed || foreseen.contains(null)) {
            return false;
          }
        }
      }
    }
    if (plan.writes.stream().anyMatch(write -> write.unreadable) || run(connection, sql) == null) {
      return false;
    }
    List<List<String>> stored =
        run(connection, Lexer.read("SELECT email FROM users WHERE email <> ''", sql.syntax));
    assertThat(stored.stream().map(row -> row.get(0))).as("%s", sql.text).isSubsetOf(foreseen);
    return !plan.writes.isEmpty();
  }

  /** A mutation could be anything, so only what a rollback undoes is run. */
  private static boolean onlyChangesRows(Plan plan) {
    return plan.unknown == null
        && plan.definitions.isEmpty()
        && plan.controls.isEmpty()
        && plan.calls.stream()
            .allMatch(call -> SAFE_CALLS.contains(call.toString().toLowerCase(Locale.ROOT)))
        && plan.reads.stream().allMatch(name -> name.toString().matches("users|roles"));
  }

  private static Connection withTables(TestDatabase database) throws SQLException {
    database.execute(
        "CREATE TABLE users (id INT UNIQUE, email VARCHAR(99), tenant_id INT, name VARCHAR(99))",
        "CREATE TABLE roles (id INT, user_id INT, name VARCHAR(99))");
    Connection connection = database.connect();
    connection.setAutoCommit(false);
    return connection;
  }

  /** The values of a text that was read as "SELECT value, value ...", or else null. */
  private static List<String> selectedValues(Lexed sql) {
    List<String> values = new ArrayList<>();
    for (int i = 1; i < sql.size; i += 2) {
      boolean listed = sql.valueIndex(i) >= 0 && (i + 1 == sql.size || sql.is(i + 1, ","));
      values.add(listed ? value(sql, sql.valueIndex(i)) : null);
    }
    return sql.doubt != null || values.isEmpty() || values.contains(null) ? null : values;
  }

  /** Null for a value that is not text. */
  private static String value(Lexed sql, int index) {
    if (index < sql.parameters) {
      return "p" + index;
    }
    return sql.literals()[index - sql.parameters] instanceof String text ? text : null;
  }

  /** The rows, or null if the driver or the server refuses the text. */
  private static List<List<String>> run(Connection connection, Lexed sql) {
    try (Statement statement =
        sql.parameters == 0
            ? connection.createStatement()
            : connection.prepareStatement(sql.text)) {
      if (statement instanceof PreparedStatement prepared && sql.parameters > 0) {
        for (int i = 0; i < sql.parameters; i++) {
          prepared.setString(i + 1, value(sql, i));
        }
        return prepared.execute() ? rows(statement.getResultSet()) : List.of();
      }
      return statement.execute(sql.text) ? rows(statement.getResultSet()) : List.of();
    } catch (SQLException e) {
      return null;
    }
  }

  private static List<List<String>> rows(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        row.add(result.getString(i));
      }
      rows.add(row);
    }
    return rows;
  }

  private static boolean isUsers(Name table) {
    return table.simple.text.equalsIgnoreCase("users");
  }

  private static Syntax syntax(Server server) {
    return Syntaxes.named(server.name().toLowerCase(Locale.ROOT)).get(0);
  }
}
