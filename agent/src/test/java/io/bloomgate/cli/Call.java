package io.bloomgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;

/** One run of the command line. */
record Call(int status, String out, String err) {
  static Call of(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] words = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
    int status = Main.run(new PrintWriter(out), new PrintWriter(err), words);
    return new Call(status, out.toString(), err.toString());
  }

  static Call json(Object... arguments) {
    return of(Stream.concat(Stream.of(arguments), Stream.of("--format", "json")).toArray());
  }

  /** Follows a path such as {@code guards/0/name} into the JSON output. */
  JsonElement at(String path) {
    assertThat(out).as(err).isNotEmpty();
    JsonElement element = JsonParser.parseString(out);
    for (String step : path.split("/", -1)) {
      assertThat(has(element, step)).as("%s in %s", path, out).isTrue();
      element =
          element.isJsonArray()
              ? element.getAsJsonArray().get(Integer.parseInt(step))
              : element.getAsJsonObject().get(step);
    }
    return element;
  }

  private static boolean has(JsonElement element, String step) {
    return element.isJsonArray()
        ? Integer.parseInt(step) < element.getAsJsonArray().size()
        : element.isJsonObject() && element.getAsJsonObject().has(step);
  }

  double number(String path) {
    assertThat(at(path).isJsonPrimitive()).as("%s in %s", path, out).isTrue();
    return at(path).getAsDouble();
  }

  String word(String path) {
    return at(path).getAsString();
  }

  /** The output without its line breaks and alignment. */
  String prose() {
    return out.replaceAll("\\s+", " ");
  }

  void assertRefused(String... phrases) {
    assertThat(status).as(err).isEqualTo(2);
    assertThat(out).isEmpty();
    assertThat(err).contains(phrases).doesNotContain("\tat ");
  }
}
