package io.bloomgate.sql;

import static io.bloomgate.sql.Syntaxes.H2;
import static io.bloomgate.sql.Syntaxes.MYSQL;
import static io.bloomgate.sql.Syntaxes.OTHER;
import static io.bloomgate.sql.Syntaxes.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import org.junit.jupiter.api.Test;

class LexerTest {
  @Test
  void textsThatDifferInLiteralsAndOuterCommentsShareAShape() {
    assertThat(shape("/* a */ SELECT 'x', -1 -- b")).isEqualTo(shape("SELECT 'it''s', 25"));
  }

  @Test
  void whateverDecidesAPlanOrALabelStaysInTheShape() {
    assertThat(shape("SELECT 1"))
        .isNotIn(shape("SELECT '1'"), shape("SELECT ?"), shape("select 1"));
    assertThat(shape("SELECT ?::varchar(3)")).isNotEqualTo(shape("SELECT ?::varchar(4)"));
    assertThat(shape("SET a = 'b'")).isNotEqualTo(shape("SET a = 'c'"));
    assertThat(shape("SELECT set_config('a')")).isNotEqualTo(shape("SELECT set_config('b')"));
    assertThat(shape("SELECT 'now'")).isNotEqualTo(shape("SELECT 'then'"));
  }

  @Test
  void aTextCannotForgeAMarker() {
    assertThat(shape(shape("SELECT 1"))).isNotEqualTo(shape("SELECT 1"));
  }

  @Test
  void integersAreReadWithTheSignThatIsPlainlyTheirs() {
    assertThat(Lexer.read("SELECT -1, a -2, (-3), 9223372036854775807", H2).literals())
        .containsExactly(-1L, 2L, -3L, Long.MAX_VALUE);
  }

  @Test
  void otherLiteralsAreUnreadButComparable() {
    String text = "SELECT 1.0, 1e3, 007, 0x41, X'41', 9223372036854775808, '\\0', N'é'";
    Object[] literals = Lexer.read(text, MYSQL).literals();

    assertThat(literals).hasSize(8).hasOnlyElementsOfType(Lexed.Unread.class);
    assertThat(literals).doesNotHaveDuplicates().isEqualTo(Lexer.read(text, MYSQL).literals());
  }

  @Test
  void theModeDecidesWhatBackslashesAndDoubleQuotesMean() {
    String text = "SELECT 'a\\n', \"b\"";

    assertThat(Lexer.read(text, MYSQL).literals()).containsExactly("a\n", "b");
    assertThat(Lexer.read(text, new Syntax(Syntax.Family.MYSQL, false, true)).literals())
        .containsExactly("a\\n");
  }

  @Test
  void aRecordingIsShortAndHoldsNoLiteral() {
    assertThat(masked("SELECT  a /* key */ FROM t\nWHERE b IN ('k', 2, ?) AND c = $$k$$", H2))
        .isEqualTo("SELECT a FROM t WHERE b IN (?) AND c = ?");
    assertThat(masked("INSERT INTO t VALUES (1, f('k')), (2, f('k')) RETURNING a", H2))
        .isEqualTo("INSERT INTO t VALUES (?, f(?)) RETURNING a");
    assertThat(masked("SET PASSWORD = 'secret'", MYSQL)).isEqualTo("SET PASSWORD = ?");
    assertThat(masked("SELECT " + "a, ".repeat(999), H2)).hasSize(500);
  }

  @Test
  void aRecordingOfUnreadableTextHoldsNothingOfIt() {
    assertThat(masked("SELECT 'it's secret'", H2)).isEqualTo("(an unclosed quote)");
    assertThat(masked("SELECT q'[it's secret's]'", OTHER)).doesNotContain("secret");
    assertThat(masked("SELECT 'a\\' secret \\''", OTHER)).doesNotContain("secret");
  }

  @Test
  void aConfiguredQueryEqualsTheApplicationsSpellingOfIt() {
    String configured = Rendering.canonical(Lexer.read("SELECT 1 FROM users WHERE email = ?", H2));

    assertThat(Rendering.canonical(Lexer.read("select 1 /**/ from Users\nwhere email='a';", H2)))
        .isEqualTo(configured);
    assertThat(Rendering.canonical(Lexer.read("SELECT 1 FROM \"users\" WHERE email = ?", H2)))
        .isNotEqualTo(configured);
  }

  @Test
  void aValueSurvivesOnlyACastThatKeepsIt() {
    UUID id = new UUID(0xabc, 1);

    assertThat(key("CAST(? AS character varying(3))", H2).survives("abc")).isTrue();
    assertThat(key("CAST(? AS character varying(3))", H2).survives("abcd")).isFalse();
    assertThat(key("?::text", POSTGRESQL).survives(1L)).isFalse();
    assertThat(key("?::int", POSTGRESQL).survives(-1L << 31)).isTrue();
    assertThat(key("?::int", POSTGRESQL).survives(1L << 31)).isFalse();
    assertThat(key("?::uuid", POSTGRESQL).survives(id.toString())).isTrue();
    assertThat(key("?::uuid", H2).survives(id.toString())).isFalse();
    assertThat(key("?::uuid", H2).survives(id)).isTrue();
  }

  @Test
  void onlyAnUnaliasedItemCanShowAKeyInItsLabel() {
    String exists = "SELECT EXISTS (SELECT 1 FROM t WHERE a = ?)";

    assertThat(lookup(exists, MYSQL).valuesInLabel).isTrue();
    assertThat(lookup(exists + " AS found", MYSQL).valuesInLabel).isFalse();
    assertThat(lookup("SELECT count(1) FROM t WHERE a = ?", MYSQL).valuesInLabel).isFalse();
  }

  private static Value key(String key, Syntax syntax) {
    return lookup("SELECT 1 FROM t WHERE a = " + key, syntax).matches.get(0).keys.get(0);
  }

  private static Lookup lookup(String text, Syntax syntax) {
    return Recogniser.plan(Lexer.read(text, syntax)).lookup;
  }

  private static String shape(String text) {
    return Lexer.read(text, POSTGRESQL).shape();
  }

  private static String masked(String text, Syntax syntax) {
    return Rendering.masked(Lexer.read(text, syntax));
  }
}
