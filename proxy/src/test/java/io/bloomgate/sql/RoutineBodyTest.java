package io.bloomgate.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutineBodyTest {
  @Test
  void readsAFunctionThatSetsColumnsOfTheNewRow() {
    RoutineBody body =
        RoutineBody.read(
            """
            BEGIN
              IF (TG_OP = 'UPDATE') AND NEW.name IS DISTINCT FROM OLD.name THEN
                NEW.updated_at := now(); -- keep it fresh
              ELSIF NEW.name = '' THEN
                RAISE EXCEPTION 'no name for %', label(NEW.id);
              ELSE
                new."Rank" = (SELECT max(rank) FROM ranks);
              END IF;
              RETURN NEW;
            END;
            """,
            Syntaxes.POSTGRESQL);

    assertThat(body.assigned).hasToString("[updated_at, Rank]");
    assertThat(body.plan.calls).hasToString("[now, label, max]");
    assertThat(body.plan.reads).hasToString("[ranks]");
  }

  @Test
  void readsAMySqlStatementOrBlock() {
    String block =
        "BEGIN IF NEW.a < 0 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = f(); END IF;"
            + " SET NEW.`b` = 1; END";

    assertThat(RoutineBody.read("SET NEW.a = NOW(), NEW.b = 1", Syntaxes.MYSQL).assigned)
        .hasToString("[a, b]");
    assertThat(RoutineBody.read(block, Syntaxes.MYSQL).plan.calls).hasToString("[f]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
    POSTGRESQL | BEGIN INSERT INTO audit VALUES (NEW.id) RETURNING id INTO n; RETURN NEW; END | INSERT audit | []
    POSTGRESQL | BEGIN IF CASE WHEN a THEN NEW.b = 1 END THEN DELETE FROM t; END IF; END | DELETE t | []
    POSTGRESQL | BEGIN RETURN NEW; EXCEPTION WHEN others THEN DELETE FROM t; END | DELETE t | []
    POSTGRESQL | DECLARE n numeric(5) := 1; c CURSOR FOR DELETE FROM t RETURNING *; BEGIN OPEN c; END | DELETE t | []
    POSTGRESQL | <<l>> BEGIN FOR r IN UPDATE t SET a = $1 RETURNING * LOOP EXIT l WHEN r.a > 1; END LOOP; END l | UPDATE t | []
    POSTGRESQL | BEGIN WHILE n < 3 LOOP CASE n WHEN 1 THEN NULL; ELSE INSERT INTO t VALUES (1); END CASE; END LOOP; END | INSERT t | []
    POSTGRESQL | BEGIN RETURN QUERY WITH d AS (DELETE FROM t RETURNING a) SELECT a FROM d; END | DELETE t | null
    POSTGRESQL | UPDATE t SET a = $1 WHERE id = $2; SELECT 1 | UPDATE t | []
    POSTGRESQL | BEGIN SELECT 'a', 1 INTO STRICT NEW.email, n; OLD.b := 1; GET DIAGNOSTICS NEW.c = ROW_COUNT; END | | [email, b, c]
    POSTGRESQL | BEGIN NEW := other(); RETURN COALESCE(NEW, OLD); END | | null
    POSTGRESQL | BEGIN RETURN other(NEW); END | | null
    POSTGRESQL | BEGIN SELECT * INTO NEW FROM t; END | | null
    POSTGRESQL | BEGIN FOR NEW IN SELECT * FROM t LOOP END LOOP; END | | null
    MYSQL | BEGIN DECLARE n INT DEFAULT 0; DECLARE EXIT HANDLER FOR SQLSTATE '23000', NOT FOUND DELETE FROM t; SET n = 1, @m = 2; END | DELETE t | []
    MYSQL | l: BEGIN w: WHILE n < 3 DO REPEAT REPLACE t VALUES (1); UNTIL n > 1 END REPEAT; LEAVE w; END WHILE w; END l | INSERT t, DELETE t | []
    MYSQL | BEGIN START TRANSACTION; SELECT a INTO n FROM u; UPDATE t SET a = n; COMMIT; END | UPDATE t | []
    MYSQL | CALL p(NEW.email) | | [email]
    MYSQL | SET NEW._rowid = 1 | | null
    """)
  void findsEveryWriteAndAssignment(
      Syntax.Family family, String source, String writes, String assigned) {
    RoutineBody body =
        RoutineBody.read(
            source, family == Syntax.Family.MYSQL ? Syntaxes.MYSQL : Syntaxes.POSTGRESQL);
    assertThat(
            body.plan.writes.stream()
                .map(write -> write.kind + " " + write.table)
                .collect(joining(", ")))
        .isEqualTo(writes == null ? "" : writes);
    assertThat(String.valueOf(body.assigned)).isEqualTo(assigned);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "BEGIN EXECUTE 'DELETE FROM t'; END",
        "BEGIN PREPARE s FROM @sql; END",
        "BEGIN CREATE TEMPORARY TABLE users (a INT); END",
        "DECLARE r ALIAS FOR NEW; BEGIN r.email := 'a'; END",
        "SET sql_mode = ''",
        "BEGIN SET NAMES latin1; END",
        "BEGIN FROBNICATE t; END"
      })
  void dynamicSqlDdlAndSessionChangesAreNotRead(String body) {
    assertThat(RoutineBody.read(body, Syntaxes.POSTGRESQL)).isNull();
    assertThat(RoutineBody.read(body, Syntaxes.MYSQL)).isNull();
  }
}
