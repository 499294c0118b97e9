package io.bloomgate.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs the case files beside this class. A line is "dialect: text ==> {@link Outline}". */
class CasesTest {
  record Case(Syntax syntax, String text, String expected) {}

  static List<Case> cases(String file) {
    try (InputStream in = CasesTest.class.getResourceAsStream(file + ".txt")) {
      List<Case> cases = new ArrayList<>();
      for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
        if (!line.isBlank() && !line.startsWith("#")) {
          int colon = line.indexOf(": ");
          int arrow = line.lastIndexOf(" ==>");
          String text = line.substring(colon + 2, arrow).replace("<NL>", "\n");
          for (Syntax syntax : Syntaxes.named(line.substring(0, colon))) {
            cases.add(new Case(syntax, text, line.substring(arrow + 4).strip()));
          }
        }
      }
      return cases;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @TestFactory
  Stream<DynamicTest> lookups() {
    return check("lookups", Outline::lookup);
  }

  @TestFactory
  Stream<DynamicTest> uses() {
    return check("uses", Outline::uses);
  }

  @TestFactory
  Stream<DynamicTest> relationsAndRoutines() {
    return check("names", Outline::names);
  }

  @TestFactory
  Stream<DynamicTest> writes() {
    return check("writes", Outline::effects);
  }

  @TestFactory
  Stream<DynamicTest> controlsAndDefinitions() {
    return check("controls", Outline::effects);
  }

  @Test
  void onlyH2MayReadARelationInPlaceOfACommonTableExpression() {
    String text = "WITH w AS (SELECT 1) SELECT * FROM w";

    assertThat(Recogniser.plan(Lexer.read(text, Syntaxes.H2)).readsIfPresent).hasToString("[w]");
    assertThat(Recogniser.plan(Lexer.read(text, Syntaxes.MYSQL)).readsIfPresent).isEmpty();
  }

  private static Stream<DynamicTest> check(String file, Function<Outline, String> part) {
    return cases(file).stream()
        .map(
            each -> {
              String name = each.syntax.family + ": " + each.text;
              return dynamicTest(
                  name,
                  () ->
                      assertThat(part.apply(new Outline(each.text, each.syntax)))
                          .as("%s", name)
                          .isEqualTo(each.expected));
            });
  }
}
