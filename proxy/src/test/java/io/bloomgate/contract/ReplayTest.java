package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.COUNT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.execute;
import static io.bloomgate.contract.Rig.finds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bloomgate.testing.Server;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** An answered lookup cannot be told from one that the plain driver ran. */
@ParameterizedClass
@EnumSource(Server.class)
class ReplayTest extends Contract {
  private static final String[] SHAPES = {
    "SELECT id AS n, name FROM users WHERE email = ?",
    "SELECT COUNT(*) AS n, MAX(name) FROM users WHERE email = ?",
    "SELECT EXISTS(SELECT 1 FROM users WHERE email = ?) AS n"
  };

  private interface Script {
    String run(Connection connection) throws Exception;
  }

  private void assertSameAsPlain(String what, Connection plain, Script script) throws Exception {
    softly.assertThat(script.run(app)).as(what).isEqualTo(script.run(plain));
  }

  @Test
  void everyMethodOfAResultAtEveryPosition() throws Exception {
    Connection plain = rig.oracle();
    List<Method> methods = Calls.of(ResultSet.class, "update(?!String|Row).*|unwrap|getCursorName");
    for (int type : new int[] {ResultSet.TYPE_FORWARD_ONLY, ResultSet.TYPE_SCROLL_INSENSITIVE}) {
      for (String sql : SHAPES) {
        call(app, sql, type, 0, ResultSet.class.getMethod("next"), 1);
        for (Method method : methods) {
          boolean reads =
              method.getName().matches("(get|update).*") && method.getParameterCount() > 0;
          for (int moves = 0; moves < 4; moves++) {
            // The getters share their handling of a cursor that is on no row.
            if (reads
                && !method.getName().matches("getLong|getBytes")
                && (moves != 1 || type != ResultSet.TYPE_FORWARD_ONLY)) {
              continue;
            }
            for (int number :
                method.getName().matches("absolute|relative|getLong")
                    ? List.of(-1, 0, 1, 2, 3)
                    : List.of(1)) {
              int at = moves;
              long answered = rig.count("Answered");
              assertSameAsPlain(
                  sql + " " + type + ", moves " + moves + ": " + method.getName() + " " + number,
                  plain,
                  connection -> call(connection, sql, type, at, method, number));
              assertThat(rig.count("Answered")).as("after " + method).isGreaterThan(answered);
              if (method.getName().matches("(insert|update|delete)Row")) {
                assertThat(rig.state()).isEqualTo("ARMED");
              }
            }
          }
        }
      }
    }
  }

  /** Three moves stand for a closed result. */
  private static String call(
      Connection connection, String sql, int type, int moves, Method method, int number)
      throws Exception {
    try (PreparedStatement statement =
        connection.prepareStatement(sql, type, ResultSet.CONCUR_READ_ONLY)) {
      statement.setString(1, "nobody@example.com");
      ResultSet result = statement.executeQuery();
      for (int i = 0; i < moves; i++) {
        result.next();
      }
      if (moves == 3) {
        result.close();
      }
      String outcome = Calls.outcome(result, method, number, "N");
      if (outcome.startsWith("threw")) {
        return outcome;
      }
      boolean read = method.getName().startsWith("get") && method.getParameterCount() > 0;
      return outcome + Calls.outcome(result, ResultSet.class, read ? "wasNull" : "next");
    }
  }

  @Test
  void wasNullOutlastsACallThatOnlyTheDriverCanReplyTo() throws Exception {
    String sql = SHAPES[1];
    rig.sameTwice(app, sql, rig.freshKey());
    for (int type : new int[] {ResultSet.TYPE_FORWARD_ONLY, ResultSet.TYPE_SCROLL_INSENSITIVE}) {
      for (boolean movesOn : new boolean[] {false, true}) {
        Script script =
            connection -> {
              try (PreparedStatement statement =
                  connection.prepareStatement(sql, type, ResultSet.CONCUR_READ_ONLY)) {
                statement.setString(1, "nobody@example.com");
                ResultSet result = statement.executeQuery();
                List<Object> seen = new ArrayList<>(List.of(result.next()));
                for (int column : new int[] {2, 1, 2}) {
                  seen.add(result.getString(column));
                  seen.add(movesOn && result.next());
                  seen.add(result.getFetchDirection());
                  seen.add(Calls.outcome(result, ResultSet.class, "wasNull"));
                  if (movesOn && (type == ResultSet.TYPE_FORWARD_ONLY || !result.first())) {
                    break;
                  }
                }
                return seen.toString();
              }
            };
        script.run(app);
        long answered = rig.count("Answered");
        assertSameAsPlain(type + ", moves on: " + movesOn, rig.oracle(), script);
        assertThat(rig.count("Answered")).isGreaterThan(answered);
      }
    }
  }

  @Test
  void everyMethodOfAStatementBeforeAndAfterItsAnswer() throws Exception {
    Connection plain = rig.oracle();
    List<Method> methods =
        new ArrayList<>(Calls.of(Statement.class, "unwrap|setQueryTimeout|cancel|execute.*Batch"));
    methods.addAll(Calls.of(PreparedStatement.class, "(?!get.*MetaData|clearParameters|setInt).*"));
    if (isPostgres() && plain.getMetaData().getDriverMajorVersion() == 9) {
      // The plain driver then throws NullPointerException from close().
      methods.removeIf(method -> method.getName().equals("closeOnCompletion"));
    }
    rig.sameTwice(app, COUNT, rig.freshKey());
    rig.sameTwice(app, COUNT.replace("?", "'nobody'"));
    for (Method method : methods) {
      for (int stage = 0; stage < 3; stage++) {
        for (boolean prepared : new boolean[] {true, false}) {
          if (prepared || method.getDeclaringClass() != PreparedStatement.class) {
            int at = stage;
            long answered = rig.count("Answered");
            assertSameAsPlain(
                (prepared ? "prepared" : "plain") + ", stage " + stage + ": " + method,
                plain,
                connection -> callAtStage(connection, prepared, at, method));
            softly
                .assertThat(stage == 0 || rig.count("Answered") > answered)
                .as(method.toString())
                .isTrue();
          }
        }
      }
    }
  }

  /** Stage 0 is before the execution, 1 after it, and 2 after the close. */
  private static String callAtStage(
      Connection connection, boolean prepared, int stage, Method method) throws Exception {
    Statement statement =
        prepared ? connection.prepareStatement(COUNT) : connection.createStatement();
    try (statement) {
      ResultSet result = null;
      if (stage > 0) {
        if (prepared) {
          ((PreparedStatement) statement).setString(1, "nobody");
          ((PreparedStatement) statement).execute();
        } else {
          statement.execute(COUNT.replace("?", "'nobody'"));
        }
        result = statement.getResultSet();
      }
      if (stage == 2) {
        statement.close();
      }
      String outcome = Calls.outcome(statement, method, 1, "SELECT 1");
      return result == null || outcome.startsWith("threw")
          ? outcome
          : outcome + Calls.outcome(result, ResultSet.class, "isClosed");
    }
  }

  @Test
  void aStatementIsAnsweredAndPassedInTurn() throws Exception {
    rig.sameTwice(app, COUNT, rig.freshKey());
    long answered = rig.count("Answered");
    assertSameAsPlain(
        "executions",
        rig.oracle(),
        connection -> {
          List<Object> seen = new ArrayList<>();
          try (PreparedStatement statement = connection.prepareStatement(COUNT)) {
            statement.setMaxRows(5);
            ResultSet previous = null;
            for (String key : List.of("a", "ann@example.com", "b", "c", "ann@example.com")) {
              statement.setString(1, key);
              seen.add(statement.execute());
              ResultSet result = statement.getResultSet();
              seen.add(Seen.of(result));
              seen.add(statement.getMaxRows());
              seen.add(previous == null || previous.isClosed());
              previous = result;
            }
            statement.setString(1, "d");
            statement.execute();
            seen.add(statement.getMoreResults() + " " + statement.getUpdateCount());
            seen.add(statement.getResultSet() == null);
          }
          return seen.toString();
        });
    assertThat(rig.count("Answered") - answered).isEqualTo(4);
  }

  @Test
  void aResultThatIsKeptCanBeReadAfterItsStatementHasMovedOn() throws Exception {
    String sql = COUNT + " AND tenant_id = 1";
    long answered = rig.count("Answered");
    for (int round = 0; round < 3; round++) {
      assertSameAsPlain(
          "kept results",
          rig.oracle(),
          connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
              statement.setString(1, "a");
              ResultSet first = statement.executeQuery();
              statement.execute();
              ResultSet second = statement.getResultSet();
              statement.getMoreResults(Statement.KEEP_CURRENT_RESULT);
              statement.setString(1, "ann@example.com");
              return count(first) + " " + count(second);
            }
          });
    }
    assertThat(rig.count("Answered")).isGreaterThan(answered);
  }

  @Test
  void anOpenResultKeepsItsValuesWhenOthersAreBound() throws Exception {
    String sql = "SELECT COUNT(*) FROM users WHERE tenant_id >= ? AND email = ?";
    long answered = rig.count("Answered");
    for (int round = 0; round < 4; round++) {
      boolean clears = round % 2 == 0;
      assertSameAsPlain(
          "rebound",
          rig.oracle(),
          connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
              statement.setLong(1, 0);
              statement.setString(2, "a");
              ResultSet result = statement.executeQuery();
              if (clears) {
                statement.clearParameters();
              } else {
                statement.setString(2, "ann@example.com");
              }
              return count(result);
            }
          });
    }
    assertThat(rig.count("Answered")).isGreaterThan(answered + 1);
  }

  /** Counts bytes, which no load on the machine changes. */
  @Test
  void anAnsweredLookupAllocatesOnlyItsStatementAndResult() throws Exception {
    rig.awaitAnswers(app);
    assertThat(rig.sameTwice(app, LOOKUP, "a")).isTrue();
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 20; i++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      try (PreparedStatement statement = app.prepareStatement(LOOKUP)) {
        statement.setString(1, "a");
        statement.executeQuery().next();
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    assertThat(least).isBetween(1L, 128L);
  }

  /** A pool's statement cache clears the parameters whenever the application closes a statement. */
  @Test
  void aClosedResultFailsAsTheDriversDoesAfterItsParametersWereCleared() throws Exception {
    rig.awaitAnswers(app);
    assertThat(rig.sameTwice(app, LOOKUP, "a")).isTrue();
    assertSameAsPlain(
        "cleared",
        rig.oracle(),
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(LOOKUP)) {
            statement.setString(1, "a");
            ResultSet result = statement.executeQuery();
            result.close();
            statement.clearParameters();
            return count(result);
          }
        });
  }

  @Test
  void unwrappingAnAnsweredStatementSendsNothingIntoALaterTransaction() throws Exception {
    Class<? extends Statement> driversOwn;
    try (PreparedStatement plain = rig.oracle().prepareStatement(LOOKUP)) {
      driversOwn = plain.getClass();
    }
    rig.awaitAnswers(app);
    assertThat(rig.sameTwice(app, LOOKUP, "a")).isTrue();
    app.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    app.setAutoCommit(false);
    try (PreparedStatement statement = app.prepareStatement(LOOKUP)) {
      statement.setString(1, "a");
      long answered = rig.count("Answered");
      statement.executeQuery();
      assertThat(rig.count("Answered")).isEqualTo(answered + 1);
      app.commit();
      PreparedStatement raw = (PreparedStatement) statement.unwrap(driversOwn);
      Rig.update(rig.oracle(), Rig.INSERT, "later@x");

      statement.setString(1, "later@x");
      raw.execute();
      assertThat(statement.getResultSet().next()).isTrue();
    }
  }

  private static String count(ResultSet result) {
    try {
      return result.next() + " " + result.getObject(1, Map.of());
    } catch (SQLException e) {
      return e.getSQLState();
    }
  }

  @Test
  void aTraceCommentThatDiffersEachTimeHidesNeitherLookupNorWrite() throws Exception {
    for (String form : new String[] {"%s /*traceparent='00-%x-01'*/", "/* span %2$x */ %1$s"}) {
      rig.same(app, form.formatted(LOOKUP, 0), rig.freshKey());
      for (int trace = 1; trace < 4; trace++) {
        String key = rig.freshKey();
        String lookup = form.formatted(LOOKUP, trace);
        String insert = form.formatted(Rig.INSERT, trace);
        assertThat(rig.same(app, lookup, key)).as(lookup).isTrue();
        assertStaysArmed(insert, () -> Rig.update(app, insert, key));
        assertThat(rig.same(app, lookup, key)).as(lookup).isFalse();
      }
    }
  }

  @Test
  void aLabelNeverShowsAnotherLookupsKey() throws Exception {
    String exists = "SELECT EXISTS(SELECT 1 FROM users WHERE email = ?)";
    for (String sql : List.of(exists, exists.replace("?", "? AND tenant_id = 1"))) {
      rig.same(app, sql, "first@x");
      assertThat(rig.same(app, sql, "second@x")).isTrue();
      for (String key :
          List.of("o'neil@x", "a\\b", "$1", "é@x", "1", "a b", "x".repeat(250), "?")) {
        rig.sameTwice(app, sql, key);
        rig.sameTwice(app, sql.replace("?", "'" + key.replaceAll("['\\\\]", "") + "'"));
      }
    }
    String named = exists.replace("?", "? AND name = ?");
    for (String name : List.of("one", "two", "first@x")) {
      rig.sameTwice(app, named, "first@x", name);
      rig.sameTwice(app, named, "second@x", name);
    }
  }

  @Test
  void badBindingsFailOrFindAsTheyDoWithoutAGuard() throws Exception {
    String sql = "SELECT COUNT(*) FROM users WHERE email = ? AND tenant_id = ?";
    assertThat(rig.sameTwice(app, sql, "a", 1)).isTrue();
    assertThat(rig.same(app, sql, "b", 2)).isTrue();
    assertThat(rig.sameTwice(app, sql, "a")).isFalse();
    rig.sameTwice(app, sql, "a", 1, 1);
    for (Object key : Arrays.asList(0, false, 1.5, null, new byte[] {1}, "\ud800")) {
      boolean answered = rig.sameTwice(app, sql, key, 1);
      softly.assertThat(answered && !(key instanceof String)).as("key " + key).isFalse();
    }
    for (Object tenant : Arrays.asList("1", "x", "", 1.5, Double.NaN, true, null, Long.MAX_VALUE)) {
      rig.sameTwice(app, sql, "a", tenant);
    }
    Seen.Binder cleared = (statement, index) -> statement.clearParameters();
    assertThat(rig.sameTwice(app, sql, "a", cleared)).isFalse();
    // Last, because after this failure pgjdbc 9.4 cannot run the same text again.
    rig.sameTwice(app, sql, "a\0", 1);
  }

  @Test
  void textThatIsComparedWithADateFailsByWhatItSpells() throws Exception {
    migrate("ALTER TABLE users ADD born DATE");
    String sql = LOOKUP + " AND born = ?";
    Seen.Binder valid =
        (on, i) -> on.setObject(i, "2000-01-01", isPostgres() ? Types.OTHER : Types.VARCHAR);
    Seen.Binder invalid =
        (on, i) -> on.setObject(i, "never", isPostgres() ? Types.OTHER : Types.VARCHAR);
    assertThat(rig.sameTwice(app, sql, "a", valid)).isTrue();
    rig.sameTwice(app, sql, "a", invalid);
  }

  @Test
  void limitsAndOffsetsThatChangeTheReplyAreLearnedApart() throws Exception {
    assertThat(rig.sameTwice(app, COUNT + " LIMIT ?", "a", 1)).isTrue();
    assertThat(rig.same(app, COUNT + " LIMIT ?", "b", 7)).isTrue();
    assertThat(rig.same(app, COUNT + " LIMIT ?", "b", 0)).isFalse();
    assertThat(rig.same(app, COUNT + " LIMIT ?", "b", -1)).isFalse();
    for (int number : new int[] {0, 1, 0, 2}) {
      rig.sameTwice(app, COUNT + " LIMIT " + number, "a");
      rig.sameTwice(app, COUNT + " LIMIT 1 OFFSET " + number, "a");
      rig.sameTwice(app, COUNT + " LIMIT 1 OFFSET ?", "a", number);
      rig.sameTwice(
          app, "SELECT COALESCE(MAX(id), " + number + ") FROM users WHERE email = ?", "a");
      rig.sameTwice(app, COUNT + " HAVING COUNT(*) >= " + number, "a");
    }
  }

  @Test
  void aChangedColumnChangesTheReply() throws Exception {
    String joined = "SELECT * FROM users u JOIN roles r ON r.user_id = u.id WHERE u.email = ?";
    for (String table : List.of("users", "roles")) {
      assertThat(rig.sameTwice(app, joined, "a")).isTrue();
      execute(app, "ALTER TABLE " + table + " ADD note_" + table + " INT");
      rig.same(app, joined, "a");
      rig.rearm();
      assertThat(rig.sameTwice(app, joined, "a")).isTrue();
    }
  }

  @Test
  void aClosedConnectionAnswersNothing() throws Exception {
    assertThat(rig.answers(app)).isTrue();
    long answered = rig.count("Answered");
    assertSameAsPlain(
        "closed",
        rig.oracle(),
        connection -> {
          PreparedStatement statement = connection.prepareStatement(LOOKUP);
          statement.setString(1, "a");
          connection.close();
          assertThatThrownBy(statement::executeQuery).isInstanceOf(SQLException.class);
          return stateOf(catchThrowable(() -> finds(connection, "a")));
        });
    assertThat(rig.count("Answered")).isEqualTo(answered);
  }
}
