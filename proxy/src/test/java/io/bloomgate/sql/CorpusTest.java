package io.bloomgate.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/**
 * Holds the recogniser to statements.tsv: statements captured from frameworks or written by hand,
 * each labelled for a guard on users.email. The labels were given by a language model, not by a
 * database; {@link AgreesWithServersTest} asks the servers themselves.
 */
class CorpusTest {
  record Row(Syntax syntax, String kind, String text) {
    Lexed lexed() {
      return Lexer.read(text, syntax);
    }

    Plan plan() {
      return Recogniser.plan(lexed());
    }
  }

  static List<Row> rows() {
    try (InputStream in = CorpusTest.class.getResourceAsStream("/statements.tsv")) {
      List<Row> rows = new ArrayList<>();
      for (String line : new String(in.readAllBytes(), UTF_8).lines().skip(1).toList()) {
        String[] cells = line.split("\t", -1);
        for (Syntax syntax : Syntaxes.named(cells[0])) {
          rows.add(new Row(syntax, cells[2], cells[3].replace("<NL>", "\n")));
        }
      }
      return rows;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void everyLookupIsRecognised() {
    assertThat(failing("lookup", CorpusTest::looksUpEmail)).isEmpty();
  }

  @Test
  void nothingThatMustPassIsALookupOfTheColumn() {
    assertThat(failing("pass", row -> !looksUpEmail(row))).isEmpty();
  }

  @Test
  void everyWriteHasReadableKeysButThoseInNumericEscapes() {
    assertThat(failing("write-keys", row -> !isOpaque(row) && !keys(row).isEmpty()))
        .containsExactly(
            "INSERT INTO users (email, tenant_id) VALUES (E'o\\'ne\\x69l@x', 1)",
            "INSERT INTO users (email, tenant_id) VALUES (U&'d\\0061t@x', 1)",
            "INSERT INTO users (email, tenant_id) VALUES (_utf8mb4'intro@x', 1), (0x6865784078, 1)");
  }

  @Test
  void everyOtherWriteIsOpaqueOrNamesWhatTheCatalogMustJudge() {
    for (String kind : List.of("write-opaque", "write-read-back")) {
      assertThat(failing(kind, row -> isOpaque(row) || namesAHazard(row.plan()))).isEmpty();
    }
  }

  @Test
  void everyHarmlessStatementIsUnderstoodAndStoresNoKey() {
    assertThat(failing("harmless", row -> !isOpaque(row) && keys(row).isEmpty())).isEmpty();
  }

  private static List<String> failing(String kind, Predicate<Row> expectation) {
    List<Row> rows = rows().stream().filter(row -> row.kind.equals(kind)).toList();
    assertThat(rows).isNotEmpty();
    return rows.stream().filter(expectation.negate()).map(Row::text).distinct().toList();
  }

  private static boolean looksUpEmail(Row row) {
    Lookup lookup = row.plan().lookup;
    return lookup != null
        && lookup.matches.stream()
            .anyMatch(
                match ->
                    isUsers(match.table)
                        && isEmail(match.column)
                        && match.keys.stream().allMatch(key -> mayBeText(key, row)));
  }

  private static boolean isOpaque(Row row) {
    Plan plan = row.plan();
    return plan.unknown != null
        || plan.writes.stream().anyMatch(write -> isUsers(write.table) && write.unreadable)
        || emailSources(plan).stream().anyMatch(source -> source.computed)
        || !keys(row).stream().allMatch(key -> mayBeText(key, row));
  }

  private static boolean namesAHazard(Plan plan) {
    return plan.calls.stream().anyMatch(name -> name.simple.text.startsWith("add_user"))
        || plan.writes.stream().anyMatch(write -> write.table.simple.text.equals("users_view"))
        || plan.definitions.stream().anyMatch(ddl -> ddl.table != null && isUsers(ddl.table));
  }

  private static List<Value> keys(Row row) {
    List<Value> keys = new ArrayList<>();
    for (Source source : emailSources(row.plan())) {
      keys.addAll(source.values);
      source.formulas.forEach(formula -> keys.addAll(Outline.operands(formula)));
    }
    return keys;
  }

  private static List<Source> emailSources(Plan plan) {
    List<Source> sources = new ArrayList<>();
    for (Write write : plan.writes) {
      for (int i = 0; isUsers(write.table) && i < write.sources.size(); i++) {
        if (write.columns == null ? i == 1 : isEmail(write.columns.get(i))) {
          sources.add(write.sources.get(i));
        }
      }
    }
    return sources;
  }

  private static boolean mayBeText(Value value, Row row) {
    Lexed sql = row.lexed();
    return value.index < sql.parameters
        || sql.literals()[value.index - sql.parameters] instanceof String;
  }

  private static boolean isUsers(Name table) {
    return table.simple.text.equalsIgnoreCase("users");
  }

  private static boolean isEmail(Identifier column) {
    return column.text.equalsIgnoreCase("email");
  }
}
