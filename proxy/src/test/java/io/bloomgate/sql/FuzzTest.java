package io.bloomgate.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/**
 * What must hold for any text at all. The suite tries seeded mutations; to let Jazzer search for
 * two minutes, run {@code mvn -Pfuzz -pl proxy}.
 */
public class FuzzTest {
  private static final List<Syntax> SYNTAXES =
      List.of(
          Syntaxes.H2,
          Syntaxes.POSTGRESQL,
          Syntaxes.MYSQL,
          Syntaxes.OTHER,
          new Syntax(Syntax.Family.POSTGRESQL, true, true),
          new Syntax(Syntax.Family.MYSQL, false, true));

  /** Frames that make a statement the body of a routine. */
  private static final List<String> BODIES =
      List.of(
          "%s",
          "DECLARE n int := $1; BEGIN IF NEW.a > 0 THEN %s; ELSE NEW.b := n; END IF; RETURN NEW; END",
          "BEGIN l: WHILE a < 9 DO %s; SET NEW.b = 1; LEAVE l; END WHILE; END");

  @Test
  void mutatedStatementsKeepTheInvariants() {
    int compared = 0;
    for (Syntax syntax : SYNTAXES) {
      Mutations mutations =
          new Mutations(Syntaxes.named(syntax.family.name().toLowerCase(Locale.ROOT)).get(0), 3);
      for (int i = 0; i < 5_000; i++) {
        compared +=
            check(i % 4 == 0 ? mutations.nextSelectList() : mutations.next(), syntax) ? 1 : 0;
      }
    }
    assertThat(compared).as("texts that had a twin with other literals").isGreaterThan(3_000);
  }

  /** Gives Jazzer its first inputs. The first byte of one chooses the syntax. */
  public static void fuzzerInitialize() throws IOException {
    Path corpus = Files.createDirectories(Path.of("fuzz-corpus"));
    for (int syntax = 0; syntax < 4; syntax++) {
      for (String text : Mutations.seeds(SYNTAXES.get(syntax))) {
        String framed = BODIES.get(Math.floorMod(text.hashCode(), BODIES.size())).formatted(text);
        for (String seed : List.of(text, framed)) {
          Files.writeString(corpus.resolve(syntax + "-" + seed.hashCode()), (char) syntax + seed);
        }
      }
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    if (input.length > 0) {
      Syntax syntax = SYNTAXES.get(Math.floorMod(input[0], SYNTAXES.size()));
      check(new String(input, 1, input.length - 1, UTF_8), syntax);
    }
  }

  /** Returns whether other literals gave another text of the same shape. */
  private static boolean check(String text, Syntax syntax) {
    Lexed sql = Lexer.read(text, syntax);
    Plan plan = Recogniser.plan(sql);
    // The outline looks up every value by its index.
    String outline = new Outline(sql, plan).everything();
    RoutineBody.read(text, syntax);
    require(Rendering.masked(sql).length() <= 500, "a short recording", text);
    require(plan.unknown == null || plan.lookup == null, "no lookup in doubt", text);

    Lexed twin = Lexer.read(withOtherLiterals(sql), syntax);
    if (sql.literals().length == 0 || !twin.shape().equals(sql.shape())) {
      return false;
    }
    require(new Outline(sql, Recogniser.plan(twin)).everything().equals(outline), "one plan", text);
    require(
        Rendering.masked(twin).equals(Rendering.masked(sql)), "no literal in a recording", text);
    require(Rendering.canonical(twin).equals(Rendering.canonical(sql)), "one canonical form", text);
    return true;
  }

  private static String withOtherLiterals(Lexed sql) {
    StringBuilder text = new StringBuilder(sql.text);
    for (int i = sql.size - 1; i >= 0; i--) {
      if (sql.valueIndex(i) >= sql.parameters) {
        text.replace(sql.start(i), sql.end(i), sql.kind(i) == Lexed.Kind.NUMBER ? "73" : "'other'");
      }
    }
    return text.toString();
  }

  /** Plain, so that the fuzzer spends its time in the recogniser. */
  private static void require(boolean holds, String what, String text) {
    if (!holds) {
      throw new AssertionError("Expected " + what + " for: " + text);
    }
  }
}
