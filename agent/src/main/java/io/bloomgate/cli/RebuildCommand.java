package io.bloomgate.cli;

import io.bloomgate.guard.GuardMBean;
import picocli.CommandLine.Command;

@Command(
    name = "rebuild",
    header = "Has the guards of a running JVM scan their tables again.",
    customSynopsis = "java -jar bloomgate-agent.jar rebuild [OPTIONS] PID",
    sortOptions = false)
final class RebuildCommand extends GuardOrder {
  @Override
  String give(GuardMBean guard) {
    guard.rebuild();
    String reason = guard.getReason();
    return "a rebuild is ordered; it is "
        + guard.getState()
        + (reason.isEmpty() ? "" : ": " + reason);
  }
}
