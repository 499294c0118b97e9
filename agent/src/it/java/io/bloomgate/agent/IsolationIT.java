package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The application, and other agents, do not notice Bloomgate. */
class IsolationIT {
  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void theApplicationKeepsItsOwnLibrariesAndLogging(Jdk jdk) throws Exception {
    Output output =
        Launch.legacy(jdk, directory)
            .classPath(Jars.other("slf4j-api", "slf4j-simple", "metrics-core", "byte-buddy"))
            .agent()
            .embeddedH2()
            .run(
                "com.example.legacy.Isolation",
                "org.slf4j.Logger",
                "com.codahale.metrics.Timer",
                "net.bytebuddy.jar.asm.ClassReader",
                "org.HdrHistogram.Histogram",
                "picocli.CommandLine",
                "io.bloomgate.BloomDriver");
    assertThat(output.out())
        .startsWith(
            "own log manager: true",
            "JMX started: false",
            "threads before connecting: []",
            "connection: guarded",
            "org.slf4j.Logger: slf4j-api.jar",
            "com.codahale.metrics.Timer: metrics-core.jar",
            "net.bytebuddy.jar.asm.ClassReader: byte-buddy.jar",
            "org.HdrHistogram.Histogram: invisible",
            "picocli.CommandLine: invisible",
            "io.bloomgate.BloomDriver: invisible")
        .contains("service: org.h2.Driver")
        .doesNotContain("service: io.bloomgate.BloomDriver");
    assertThat(output.noise()).containsExactly("[main] INFO app - the application's own log");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void worksBesideTheOpenTelemetryAgent(boolean bloomgateFirst) throws Exception {
    String other = "-javaagent:" + Jars.other("opentelemetry-javaagent").get(0);
    Launch launch = Launch.legacy(Jdk.CURRENT, directory).embeddedH2();
    Output output =
        (bloomgateFirst ? launch.agent().options(other) : launch.options(other).agent())
            .options(
                // Spans go to stderr. Nothing is exported, and no cloud is asked where we run.
                "-Dotel.traces.exporter=console",
                "-Dotel.metrics.exporter=none",
                "-Dotel.logs.exporter=none",
                "-Dotel.java.enabled.resource.providers="
                    + "io.opentelemetry.sdk.autoconfigure.EnvironmentResourceProvider",
                "-Dotel.resource.providers.aws.enabled=false",
                "-Dotel.resource.providers.gcp.enabled=false",
                "-Dotel.resource.providers.azure.enabled=false",
                "-Dotel.instrumentation.common.default-enabled=false",
                "-Dotel.instrumentation.jdbc.enabled=true",
                "-Dotel.instrumentation.jdbc-datasource.enabled=true")
            .run("com.example.legacy.Routes");
    assertThat(output.out())
        .as("%s", output)
        .contains("MBeans: 1")
        .allMatch(line -> line.matches(".*: (guarded|true)|MBeans: 1"));
    assertThat(output.err()).anyMatch(line -> line.contains("INSERT INTO users"));
  }

  @Test
  void theLogCanGoToAFile() throws Exception {
    Launch launch =
        Launch.legacy(Jdk.CURRENT, directory)
            .agent(Launch.SETTINGS + "log.file = logs/guards.log")
            .embeddedH2();
    Output output = launch.run("com.example.legacy.Simple");
    assertThat(output.out()).contains("answered by: filter");
    assertThat(output.err()).isEmpty();
    List<String> log = Files.readAllLines(launch.directory().resolve("logs/guards.log"));
    assertThat(log).anyMatch(line -> line.contains("emails"));
  }
}
