package io.bloomgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.Released;
import io.bloomgate.testing.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Scripts keep working, and so does {@code 0.1.0.rec}, which that release wrote. */
class ReleasedCommandsTest {
  @TempDir Path dir;
  private Path recording;

  /** Each value in the commands' JSON, under a path such as {@code report/guards/0/name}. */
  private final Map<String, JsonElement> values = new TreeMap<>();

  @BeforeEach
  void copyRecording() throws IOException {
    recording = Files.writeString(dir.resolve("0.1.0.rec"), Released.text("0.1.0.rec"));
  }

  @Test
  void commandsAndTheirFlags() throws IOException {
    List<String> present = new ArrayList<>();
    CommandLine main = new CommandLine(Main.class);
    describe("(no command)", main.getCommandSpec(), present);
    main.getSubcommands().forEach((name, sub) -> describe(name, sub.getCommandSpec(), present));
    Released.assertKept("commands.txt", present);
  }

  private static void describe(String name, CommandSpec command, List<String> lines) {
    lines.add(name);
    for (OptionSpec option : command.options()) {
      for (String flag : option.names()) {
        String line = name + " " + flag + (option.arity().max() > 0 ? " VALUE" : "");
        lines.add(line);
        if (!option.required()) {
          lines.add(line + " is optional");
        }
        if (option.isMultiValue()) {
          lines.add(line + " may be repeated");
        }
      }
    }
    command.positionalParameters().forEach(p -> lines.add(name + " " + p.paramLabel()));
  }

  @Test
  void jsonFieldsAndTheirTypes() throws Exception {
    run("report", recording);
    // Only this recording has the table's size, without which two fields are null.
    run("advise", Path.of(getClass().getResource("format-1.rec").toURI()));
    run("size", "--keys=1M");
    String settings = "writers = this-jvm\nguard.emails.column = users.email";
    var driver = org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation();
    try (Rig rig = Rig.on(Server.H2_TCP)) {
      run(
          "check",
          "--config=" + Files.writeString(dir.resolve("check.properties"), settings),
          "--url=" + rig.database.url(),
          "--driver=" + Path.of(driver.toURI()),
          "--user=" + rig.database.user(),
          "--password=" + rig.database.password(),
          "--sql=" + Rig.LOOKUP);
    }
    List<String> present = new ArrayList<>();
    values.forEach((path, value) -> present.add(path.replaceAll("/\\d+", "[]") + typeOf(value)));
    Released.assertKept("json.txt", present);
  }

  private static String typeOf(JsonElement value) {
    if (value instanceof JsonPrimitive plain) {
      return plain.isNumber() ? ": number" : plain.isBoolean() ? ": boolean" : ": string";
    }
    return value.isJsonArray() ? ": array" : value.isJsonObject() ? ": object" : ": null";
  }

  @Test
  void aRecordingOfTheReleaseKeepsItsFigures() throws IOException {
    run("report", recording);
    run("advise", recording);
    List<String> present = new ArrayList<>();
    values.forEach(
        (path, value) -> {
          // Sentences may be reworded.
          if (value.isJsonPrimitive() && !path.matches(".*/(reasons|gates|notes|settings)/\\d+")) {
            present.add(path + " = " + value);
          }
        });
    Released.assertKept("0.1.0-figures.txt", present);
  }

  private void run(Object... arguments) {
    Call call = Call.json(arguments);
    assertThat(call.err()).isEmpty();
    collect((String) arguments[0], JsonParser.parseString(call.out()));
  }

  private void collect(String path, JsonElement value) {
    values.put(path, value);
    if (value.isJsonObject()) {
      value.getAsJsonObject().asMap().forEach((name, field) -> collect(path + "/" + name, field));
    } else if (value.isJsonArray()) {
      for (int i = 0; i < value.getAsJsonArray().size(); i++) {
        collect(path + "/" + i, value.getAsJsonArray().get(i));
      }
    }
  }
}
