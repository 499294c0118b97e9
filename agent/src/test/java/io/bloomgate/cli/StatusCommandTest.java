package io.bloomgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.guard.PassCause;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What needs no running application. {@code OperationsIT} has the rest. */
class StatusCommandTest {
  @Test
  void aLoneJvmWithoutBloomgateIsNamedButNotChosen() throws Exception {
    assertThatThrownBy(() -> LocalJvms.onlyOne(Map.of(7L, "ide.jar"), pid -> false))
        .hasMessageStartingWith("No JVM with Bloomgate was found")
        .hasMessageEndingWith("\n  7 ide.jar");
    assertThat(LocalJvms.onlyOne(Map.of(7L, "ide.jar", 8L, "app.jar"), pid -> pid == 8))
        .isEqualTo(8);
  }

  @Test
  void aForgottenProcessIdIsExplained() {
    Call.of("mode", "off").assertRefused("'off' is not a process id", "status command");
  }

  @Test
  void aRemedyIsGivenFromOnePercentOfTheLookups() {
    assertThat(GuardStatus.because(PassCause.AUDIT, 9, 1000))
        .isEqualTo("audit: because they were audited");
    assertThat(GuardStatus.because(PassCause.AUDIT, 10, 1000)).endsWith("; lower audit-rate");
  }
}
