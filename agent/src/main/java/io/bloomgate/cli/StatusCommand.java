package io.bloomgate.cli;

import static java.util.stream.Collectors.toList;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import io.bloomgate.report.Text;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    header = "Shows the guards of a running JVM, and why they do not save more.",
    customSynopsis = "java -jar bloomgate-agent.jar status [OPTIONS] [PID]",
    sortOptions = false)
final class StatusCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "PID",
      converter = Numbers.ProcessId.class,
      description = "The application's process id. Default: the only JVM that runs Bloomgate.")
  @Nullable Long pid;

  @Mixin Output output = new Output();

  @Override
  public Integer call() throws Exception {
    try (RunningJvm jvm = new RunningJvm(pid)) {
      List<GuardStatus> guards = jvm.guards().stream().map(GuardStatus::new).collect(toList());
      String unguarded = jvm.whyUnguarded(guards.isEmpty());
      output.print(() -> text(jvm.pid, unguarded, guards), () -> json(jvm.pid, unguarded, guards));
      boolean finding = unguarded != null || guards.stream().anyMatch(GuardStatus::needsAnOperator);
      return finding ? Main.FINDING : Main.SUCCESS;
    }
  }

  private static String text(long pid, @Nullable String unguarded, List<GuardStatus> guards) {
    Text text = new Text();
    text.line("Process " + pid + (unguarded == null ? "" : " is not guarded: " + unguarded));
    for (GuardStatus guard : guards) {
      text.line("");
      guard.writeTo(text);
    }
    return text.toString();
  }

  private static JsonObject json(long pid, @Nullable String unguarded, List<GuardStatus> guards) {
    JsonObject json = new JsonObject();
    json.addProperty("pid", pid);
    json.addProperty("unguarded", unguarded);
    json.add("guards", new Gson().toJsonTree(guards));
    return json;
  }
}
