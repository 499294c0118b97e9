package io.bloomgate.cli;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Where a command's result goes, in the format that was asked for. */
final class Output {
  enum Format {
    TEXT,
    JSON
  }

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  CommandSpec command;

  @Option(names = "--format", paramLabel = "text|json", description = "Default: text.")
  Format format = Format.TEXT;

  void print(Supplier<String> text, Supplier<JsonObject> json) {
    PrintWriter out = command.commandLine().getOut();
    if (format == Format.TEXT) {
      out.print(text.get());
    } else {
      GsonBuilder gson = new GsonBuilder().setPrettyPrinting().serializeNulls();
      out.println(gson.disableHtmlEscaping().create().toJson(json.get()));
    }
    out.flush();
  }

  /** Warnings go to standard error, so that JSON can be piped. */
  void warn(List<String> warnings) {
    warnings.forEach(warning -> command.commandLine().getErr().println("Warning: " + warning));
  }

  ParameterException wrongCall(String message) {
    return new ParameterException(command.commandLine(), message);
  }
}
