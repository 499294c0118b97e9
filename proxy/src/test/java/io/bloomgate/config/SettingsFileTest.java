package io.bloomgate.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Named.named;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest {
  private static final String QUERY = "SELECT 1 FROM \"t\" WHERE k = ?::text AND c = 'a #b=c:d'";
  private static final String CLEAN =
      """
      writers = this-jvm
      mode = shadow
      harmless = audit, billing.caf\u00e9
      lease = 2s
      guard.emails.column = public.users.email
      guard.emails.filter = counting
      guard.tokens.query = %s
      """
          .formatted(QUERY);

  @TempDir Path directory;

  static Stream<Named<byte[]>> sameFile() throws IOException {
    var properties = new Properties();
    properties.load(new StringReader(CLEAN));
    var stored = new ByteArrayOutputStream();
    properties.store(stored, "written by Java");
    return Stream.of(
        text("clean", CLEAN),
        text("UTF-8 mark", "\ufeff" + CLEAN),
        named("UTF-16LE mark", ("\ufeff" + CLEAN).getBytes(UTF_16LE)),
        named("UTF-16BE mark", ("\ufeff" + CLEAN).getBytes(UTF_16BE)),
        named("UTF-16LE", CLEAN.getBytes(UTF_16LE)),
        named("UTF-16BE", CLEAN.getBytes(UTF_16BE)),
        named("Latin-1", CLEAN.getBytes(ISO_8859_1)),
        named("Properties.store", stored.toByteArray()),
        named(
            "curly quotes",
            CLEAN.replace("shadow", "\u201cshadow\u201d").getBytes(Charset.forName("Cp1252"))),
        text("CRLF", CLEAN.replace("\n", "\r\n")),
        text("CR", CLEAN.replace("\n", "\r")),
        text("no last newline", CLEAN.strip()),
        text("blanks", CLEAN.replace("\n", " \t\u00a0\u200b\n\n  ")),
        text("double quotes", CLEAN.replaceAll("(?m)^(\\S+) = (.*)", "$1=\"$2\" ")),
        text("single quotes", CLEAN.replaceAll("(?m)^(\\S+) = (.*)", "$1 = '$2'")),
        text("colons", CLEAN.replaceAll("(?m)^(\\S+) =", "$1:")),
        text("no separator", CLEAN.replaceAll("(?m)^(\\S+) =", "$1")),
        text("prefix", CLEAN.replaceAll("(?m)^", "bloomgate.")),
        text("comments", "! a\n; b\n# c \\\n" + CLEAN.replace("shadow", "\"shadow\" # for now")),
        text("continued", CLEAN.replace("WHERE", "\\ \n    WHERE").replace(", ", ",\\\n")),
        text("harmless repeats", CLEAN + CLEAN + "MODE = Shadow\nlease = 2000ms"),
        text("environment", CLEAN.replace("users", "${TABLE}")),
        text(
            "letter case",
            CLEAN
                .replace("writers = this-jvm", "WRITERS = THIS_JVM")
                .replace("audit", "AUDIT")
                .replace("guard.emails.filter = counting", "Guard.EMAILS.Filter = Counting")));
  }

  @ParameterizedTest
  @MethodSource("sameFile")
  void readsLikeACleanFile(byte[] bytes) throws Exception {
    Settings settings = load(bytes);

    assertThat(settings.writers()).isEqualTo(Writers.THIS_JVM);
    assertThat(settings.mode()).isEqualTo(Mode.SHADOW);
    assertThat(settings.harmless()).containsExactly("audit", "billing.caf\u00e9");
    assertThat(settings.lease()).isEqualTo(Duration.ofSeconds(2));
    assertThat(settings.guards()).isEqualTo(load(CLEAN).guards()).hasSize(2);
    assertThat(settings.guards().get(0).counting()).isTrue();
    assertThat(settings.guards().get(1).query()).isEqualTo(QUERY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          C:\\temp\\new            | C:\\temp\\new
          C:\\users\\bob\\logs\\   | C:\\users\\bob\\logs\\
          C:\\\\temp\\\\new        | C:\\temp\\new
          C\\:\\\\temp             | C:\\temp
          \\\\server\\records      | \\\\server\\records
          "D:\\my #1\\run" # mine  | D:\\my #1\\run
          """)
  void keepsWindowsPaths(String written, String path) throws Exception {
    Settings settings = load("record.dir = " + written + "\nmode = off");

    assertThat(settings.recordDir()).isEqualTo(Path.of(path));
    assertThat(settings.mode()).isEqualTo(Mode.OFF);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          users.email                |      | users       | email
          "Shop"."Users"."E.mail"    | Shop | Users       | E.mail
          `order items` . `a``b`     |      | order items | a`b
          [dbo].[Users].email        | dbo  | Users       | email
          "a #b"."say ""hi""\" # why |      | a #b        | say "hi"
          """)
  void splitsAColumn(String written, String schema, String table, String column) throws Exception {
    GuardSettings guard = load("guard.My.Guard.column = " + written).guards().get(0);

    assertThat(guard.name()).isEqualTo("My.Guard");
    assertThat(guard.schemaName()).isEqualTo(schema);
    assertThat(guard.tableName()).isEqualTo(table);
    assertThat(guard.columnNames()).containsExactly(column);
    assertThat(guard.query()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          writer = this-jvm                 | writer is not a setting. The nearest is writers.
          audit_rate = 1%                   | The nearest is audit-rate.
          recorddir = x                     | The nearest is record.dir.
          guard.e.colum = a.b               | The nearest is guard.e.column.
          gaurd.e.column = a.b              | The nearest is guard.e.column.
          guard.e.falsePositiveRate = 1%    | The nearest is guard.e.false-positive-rate.
          guard.e.rate = 1%                 | The nearest is guard.e.false-positive-rate.
          guard.e.mode = off                | The nearest is mode.
          guard.column = a.b                | The nearest is guard.NAME.column.
          guards = a.b                      | The nearest is guard.NAME.column.
          guard:                            | The nearest is guard.NAME.column.
          guard.tokens = a.b                | The nearest is guard.tokens.column.
          expected-keys = 5                 | The nearest is guard.NAME.expected-keys.
          mode = shadwo                     | not one of on, shadow, compare, off. Did you mean shadow?
          writers = thisjvm                 | Did you mean this-jvm?
          assume-no-triggers = ture         | Did you mean true?
          mode =                            | mode: it has no value
          mode                              | expected key = value at mode
          [guards]                          | expected key = value
          lease = 1000                      | lease: '1000' is ambiguous without a unit
          lease = 0s                        | too short
          max-memory = 0                    | no room
          harmless = Order Items            | with commas between
          harmless = a.b.c                  | name or schema.name
          log.file = ${UNSET}/x             | log.file: the environment variable UNSET is not set
          log.file = ${TABLE:x}             | ${NAME:-default}
          metrics.listen = 70000            | a port from 1 to 65535
          metrics.listen = localhost        | HOST:PORT
          guard.e.expected-keys = 100.000   | guard.e.expected-keys: '100.000' is ambiguous
          guard.e.false-positive-rate = 1   | such as 0.01 or 1%
          guard.E.column = users.name       | a different value at
          guard.e.query = SELECT 1          | guard.e.column is set as well
          guard.x.column = email            | Write table.column
          guard.x.column = a.b, a.c         | is not one column
          guard.x.column = users.           | is not one column
          guard.ee.filter = bloom           | or write guard.e if you meant that guard
          """)
  void namesFileLineCauseAndRemedy(String line, String message) {
    assertThatExceptionOfType(SettingsException.class)
        .isThrownBy(() -> load("guard.e.column = users.email\n\n" + line))
        .withMessageStartingWith(directory.resolve("app.properties") + ", line 3: ")
        .withMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis.url = http://bob:hunter2@cache",
        "redis.uri = redis://bob:hunter2@cache",
        "redis://bob:hunter2@cache",
        "hunter2@cache:6379",
        "feed.pasword = hunter2",
        "feed.password = hunter2\nfeed.password = hunter22",
        "feed.password = ${hunter2!}",
        "feed.password =\nhunter2",
        "writers = redis://bob:hunter2@cache",
        "guard.e.column = jdbc:h2:mem:a;PASSWORD=hunter2",
        "mode = ${SECRET}"
      })
  void neverShowsCredentials(String text) {
    assertThatExceptionOfType(SettingsException.class)
        .isThrownBy(() -> load(text))
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }

  @Test
  void refusesAFileThatIsNotText() {
    assertThatExceptionOfType(SettingsException.class)
        .isThrownBy(() -> load(new byte[] {'P', 'K', 3, 4, 0, 0, 8}))
        .withMessageContaining("app.properties is not a settings file");
  }

  private static Named<byte[]> text(String name, String text) {
    return named(name, text.getBytes(UTF_8));
  }

  private Settings load(String text) throws IOException, SettingsException {
    return load(text.getBytes(UTF_8));
  }

  private Settings load(byte[] bytes) throws IOException, SettingsException {
    Path file = Files.write(directory.resolve("app.properties"), bytes);
    var environment = Map.of("TABLE", "users", "SECRET", "hunter2");
    return new SettingsLoader(new Properties(), environment, directory)
        .load(file.toString(), new Properties());
  }
}
