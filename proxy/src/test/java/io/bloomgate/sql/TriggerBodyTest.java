package io.bloomgate.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TriggerBodyTest {
  @Test
  void readsAFunctionThatSetsColumnsOfTheNewRow() {
    TriggerBody body =
        TriggerBody.read(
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
    assertThat(body.calls).hasToString("[now, label, max]");
    assertThat(body.reads).hasToString("[ranks]");
  }

  @Test
  void readsAMySqlStatementOrBlock() {
    String block =
        "BEGIN IF NEW.a < 0 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = f(); END IF;"
            + " SET NEW.`b` = 1; END";

    assertThat(TriggerBody.read("SET NEW.a = NOW(), NEW.b = 1", Syntaxes.MYSQL).assigned)
        .hasToString("[a, b]");
    assertThat(TriggerBody.read(block, Syntaxes.MYSQL).calls).hasToString("[f]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "BEGIN INSERT INTO audit VALUES (NEW.id); RETURN NEW; END",
        "BEGIN IF a THEN UPDATE t SET a = 1; END IF; END",
        "BEGIN IF CASE WHEN a THEN NEW.b = 1 END THEN DELETE FROM t; END IF; END",
        "BEGIN NEW := other(); RETURN NEW; END",
        "BEGIN RETURN other(NEW); END",
        "BEGIN SELECT 'a' INTO NEW.email; END",
        "BEGIN EXECUTE 'DELETE FROM t'; END",
        "BEGIN NEW.a := set_config('search_path', '', false); END",
        "DECLARE r ALIAS FOR NEW; BEGIN r.email := 'a'; END",
        "BEGIN RETURN NEW; EXCEPTION WHEN others THEN DELETE FROM t; END",
        "SET NEW.a = 1, sql_mode = ''",
        "SET NEW._rowid = 1",
        "CALL p(NEW.email)"
      })
  void anythingElseIsNotRead(String body) {
    assertThat(TriggerBody.read(body, Syntaxes.POSTGRESQL)).isNull();
    assertThat(TriggerBody.read(body, Syntaxes.MYSQL)).isNull();
  }
}
