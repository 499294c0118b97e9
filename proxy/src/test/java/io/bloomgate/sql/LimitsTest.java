package io.bloomgate.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          INSERT INTO t (a, b) VALUES (1, 'x') | , (2, 'y')                 | ~~
          INSERT INTO t (a) SELECT 1           | ~ UNION ALL SELECT ?~      | ~~
          SELECT 1 FROM t WHERE a IN (?        | , ?                        | )
          SELECT 1 FROM t WHERE a = ?          | ~ OR a = ?~                | ~~
          SELECT 1 FROM t WHERE a = ?          | ~ AND b = ?~               | ~~
          SELECT 1 FROM t WHERE                | ~ NOT~                     | ~ a = - 1~
          SELECT 1 FROM t                      | ~ JOIN u ON a = b~         | ~~
          UPDATE t SET a = CASE b              | ~ WHEN 1 THEN ?~           | ~ END~
          UPDATE t SET a =                     | ~ CASE WHEN b THEN~        | ~ 1~
          WITH a AS (SELECT 1)                 | , a AS (TABLE a)           | ~ TABLE a~
          SELECT 1                             | ; UPDATE t SET a = f(1)    | ~~
          """)
  void workGrowsNoFasterThanTheText(String head, String repeated, String tail) {
    long few = steps(head + repeated.repeat(1_000) + tail);
    long many = steps(head + repeated.repeat(20_000) + tail);

    assertThat(many).isBetween(few, few * 21);
  }

  private static long steps(String text) {
    AtomicLong steps = new AtomicLong();
    assertThat(Recogniser.plan(Lexer.read(text, Syntaxes.POSTGRESQL), steps::set).unknown).isNull();
    return steps.get();
  }

  @Test
  void aStatementWhoseWorkWouldBeQuadraticIsGivenUp() {
    String tables = IntStream.range(0, 3_000).mapToObj(i -> "t" + i).collect(joining(","));

    Plan plan = plan("UPDATE " + tables + " SET a = 1" + ", a = 1".repeat(3_000), Syntaxes.MYSQL);

    assertThat(plan.unknown).contains("intricate");
  }

  @Test
  void everyKeyOfAHundredThousandRowsIsKept() {
    String rows = IntStream.range(0, 100_000).mapToObj(i -> "('k" + i + "')").collect(joining(","));
    Lexed sql = Lexer.read("INSERT INTO t (a) VALUES " + rows, Syntaxes.MYSQL);

    Source keys = Recogniser.plan(sql).writes.get(0).sources.get(0);

    assertThat(keys.values.size()).isEqualTo(100_000);
    assertThat(sql.literals()[keys.values.get(99_999).index]).isEqualTo("k99999");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT 1 FROM t WHERE a =       | (                                              | )
          SELECT                          | (SELECT 1 FROM t WHERE a IN                    | )
          SELECT                          | (SELECT 1 FROM t WHERE a = ? AND EXISTS        | )
          SELECT * FROM                   | (SELECT * FROM                                 | ) t
          UPDATE t SET a =                | COALESCE(?,                                    | )
          INSERT INTO t                   | (SELECT 1 UNION                                | )
          """)
  void nestingUpToTheLimitFitsASmallStack(String head, String open, String close) throws Exception {
    String innermost = "(SELECT deepest())";
    String deep = head + (" " + open + " ").repeat(198) + innermost + close.repeat(198);
    String tooDeep = head + (" " + open + " ").repeat(199) + innermost + close.repeat(199);

    Plan plan = onASmallStack(deep);

    assertThat(plan.unknown).isNull();
    assertThat(plan.calls).hasToString("[deepest]");
    assertThat(plan(tooDeep, Syntaxes.H2).unknown).contains("200");
  }

  @Test
  void statementsNestedTooDeepForASmallStackAreUnknown() throws Exception {
    String open = "SELECT 1 FROM FINAL TABLE (INSERT INTO t ";

    assertThat(onASmallStack(open.repeat(8) + "TABLE u" + ")".repeat(8)).writes).hasSize(8);
    assertThat(onASmallStack("(WITH w AS (TABLE t) SELECT ".repeat(199) + ")".repeat(199)).unknown)
        .isNotNull();
    assertThat(onASmallStack(open.repeat(200) + "TABLE u" + ")".repeat(200)).unknown).isNotNull();
  }

  private static Plan onASmallStack(String text) throws Exception {
    FutureTask<Plan> task = new FutureTask<>(() -> plan(text, Syntaxes.H2));
    new Thread(null, task, "small stack", 256 << 10).start();
    return task.get();
  }

  /** A lexer that looked ahead to the end from each repetition would take minutes over these. */
  @ParameterizedTest
  @ValueSource(strings = {"1$", "+-", "$a", "/*", "'' ", "[a", "@.", "-- ", "/*!*/", "1e"})
  void aLongRunOfOneFragmentIsLexed(String fragment) {
    for (Syntax syntax : Syntaxes.named("any")) {
      Lexed sql = Lexer.read("SELECT " + fragment.repeat(200_000), syntax);

      assertThat(Recogniser.plan(sql).lookup).isNull();
      assertThat(Rendering.masked(sql).length()).isLessThanOrEqualTo(500);
    }
  }

  @Test
  void textIsReadUpToSixteenMebibytes() {
    String head = "SELECT 1 FROM t WHERE a = '";
    String longest = head + "x".repeat((16 << 20) - head.length() - 1) + "'";

    assertThat(plan(longest, Syntaxes.H2).lookup).isNotNull();
    assertThat(plan(longest + " ", Syntaxes.H2).unknown).contains("16 MiB");
  }

  private static Plan plan(String text, Syntax syntax) {
    return Recogniser.plan(Lexer.read(text, syntax));
  }
}
