package io.bloomgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.report.RecordingException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.lang.reflect.UndeclaredThrowableException;
import java.time.Duration;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line. */
@Command(
    name = "java -jar bloomgate-agent.jar",
    description = "Tells whether a Bloom filter would help an application, and whether it does.",
    versionProvider = Main.Version.class,
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      AdviseCommand.class,
      CheckCommand.class,
      ReportCommand.class,
      SizeCommand.class,
      StatusCommand.class,
      ModeCommand.class,
      RebuildCommand.class
    },
    footer = {
      "",
      "To attach the agent: java -javaagent:bloomgate-agent.jar[=FILE] ...",
      "Exit status: 0 success, 1 a finding, 2 a wrong call or unreadable input."
    })
public final class Main {
  static final int SUCCESS = 0;
  static final int FINDING = 1;
  static final int BAD_INPUT = 2;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  /** Only {@code Premain} is loaded as part of the jar, and so knows its manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() throws ClassNotFoundException {
      Class<?> premain = ClassLoader.getSystemClassLoader().loadClass("io.bloomgate.agent.Premain");
      return new String[] {"Bloomgate " + premain.getPackage().getImplementationVersion()};
    }
  }

  private Main() {}

  /** Runs one command, and exits with its status. */
  public static void main(String[] arguments) {
    System.exit(run(utf8(System.out), utf8(System.err), arguments));
  }

  static int run(PrintWriter out, PrintWriter err, String... arguments) {
    int status =
        new CommandLine(new Main())
            .registerConverter(Duration.class, Numbers::duration)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false)
            .setOut(out)
            .setErr(err)
            .setParameterExceptionHandler((wrongCall, all) -> explain(wrongCall, all))
            .setExecutionExceptionHandler(Main::explain)
            .execute(arguments);
    out.flush();
    err.flush();
    return status;
  }

  private static int explain(ParameterException wrongCall, String[] arguments) {
    CommandLine command = wrongCall.getCommandLine();
    PrintWriter err = command.getErr();
    String message = String.valueOf(wrongCall.getMessage());
    boolean mayQuoteSecret =
        command.getParent() == null
            || command.getCommand() instanceof CheckCommand
            || command.getCommand() instanceof AdviseCommand;
    err.println(mayQuoteSecret ? withoutValues(message, arguments) : message);
    UnmatchedArgumentException.printSuggestions(wrongCall, err);
    if (command.getParent() == null) {
      command.usage(err);
    } else {
      err.println("See: " + command.getCommandSpec().qualifiedName() + " --help");
    }
    return BAD_INPUT;
  }

  /** After a mistyped option, any word but the command's name may be a password or a URL. */
  private static String withoutValues(String message, String[] arguments) {
    String shown = message;
    for (int i = 0; i < arguments.length; i++) {
      String word = arguments[i];
      if (!word.matches(i == 0 ? "[a-z-]+" : "--[a-z-]+")) {
        String name = word.matches("(?s)--[a-z-]+=.*") ? word.split("=", 2)[0] + "=" : "";
        shown = shown.replace("'" + word + "'", "'" + name + "...'");
      }
    }
    return shown;
  }

  /** Even a fault of ours must not exit with 1, which a build would take for a finding. */
  private static int explain(Exception failure, CommandLine command, ParseResult parsed) {
    if (failure instanceof RecordingException || failure instanceof InputException) {
      command.getErr().println(failure.getMessage());
    } else if (failure instanceof UndeclaredThrowableException) {
      command
          .getErr()
          .println(
              "A guard's MBean did not answer ("
                  + failure.getCause()
                  + "). Check that the process still runs, and with this version of Bloomgate.");
    } else {
      failure.printStackTrace(command.getErr());
    }
    return BAD_INPUT;
  }

  private static PrintWriter utf8(OutputStream stream) {
    return new PrintWriter(new OutputStreamWriter(stream, UTF_8), true);
  }
}
