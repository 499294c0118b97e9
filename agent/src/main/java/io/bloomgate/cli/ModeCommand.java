package io.bloomgate.cli;

import io.bloomgate.config.Mode;
import io.bloomgate.guard.GuardMBean;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "mode",
    header = "Switches the guards of a running JVM.",
    customSynopsis = "java -jar bloomgate-agent.jar mode [OPTIONS] PID on|shadow|compare|off",
    sortOptions = false)
final class ModeCommand extends GuardOrder {
  @Parameters(index = "1", paramLabel = "MODE", description = "on, shadow, compare or off.")
  Mode mode = Mode.ON;

  @Override
  String give(GuardMBean guard) {
    String wanted = mode.name().toLowerCase(Locale.ROOT);
    guard.setMode(wanted);
    String now = guard.getMode();
    return now.equals(wanted) ? "mode is " + now : "mode stays " + now + ": " + guard.getReason();
  }
}
