package io.bloomgate.cli;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.bloomgate.guard.GuardMBean;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that tells the guards of a running JVM to do something. */
abstract class GuardOrder implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "PID",
      converter = Numbers.ProcessId.class,
      description = "The application's process id.")
  long pid;

  @Option(names = "--guard", paramLabel = "NAME", description = "Only this guard. Default: all.")
  @Nullable String guardName;

  @Mixin Output output = new Output();

  /** Gives the order, and says what came of it. */
  abstract String give(GuardMBean guard);

  @Override
  public Integer call() throws Exception {
    StringBuilder text = new StringBuilder();
    JsonArray results = new JsonArray();
    try (RunningJvm jvm = new RunningJvm(pid)) {
      for (RunningJvm.Guard guard : jvm.guards(guardName)) {
        String outcome = give(guard.bean);
        text.append(guard).append(": ").append(outcome).append('\n');
        JsonObject result = new JsonObject();
        result.addProperty("name", guard.name);
        result.addProperty("database", guard.database);
        result.addProperty("outcome", outcome);
        results.add(result);
      }
    }
    JsonObject json = new JsonObject();
    json.add("guards", results);
    output.print(text::toString, () -> json);
    return Main.SUCCESS;
  }
}
