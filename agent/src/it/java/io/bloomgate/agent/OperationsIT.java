package io.bloomgate.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.bloomgate.agent.Launch.Output;
import io.bloomgate.testing.Eventually;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An operator watches and switches an application that is running. */
class OperationsIT {
  private static final String WHO = "who answers";

  /** Prints each sample that Prometheus's own Python client reads from standard input. */
  private static final String PARSER =
      """
      import sys
      from prometheus_client.parser import text_string_to_metric_families as parse
      for family in parse(sys.stdin.read()):
          for sample in family.samples:
              labels = [name + "=" + text for name, text in sorted(sample.labels.items())]
              print(sample.name, *labels, "%g" % sample.value)
      """;

  @TempDir Path directory;

  private Launch application(Jdk jdk, boolean agent) throws IOException {
    Launch launch = Launch.legacy(jdk, directory).embeddedH2();
    return agent
        ? launch.options("-javaagent:" + Jars.AGENT)
        : launch.classPath(List.of(Jars.DRIVER)).urlPrefix();
  }

  private Output command(Jdk jdk, int status, String... arguments) throws Exception {
    return new Launch(jdk, directory)
        .expectingStatus(status)
        .options("-jar", Jars.AGENT.toString())
        .run(arguments);
  }

  @ParameterizedTest
  @CsvSource({"JDK8, true, JDK25", "JDK25, false, JDK8"})
  void statusModeAndRebuild(Jdk jdk, boolean agent, Jdk operator) throws Exception {
    try (Running app = application(jdk, agent).settingsInWorkingDirectory().console()) {
      app.await("state", "ARMED");
      app.ask("INSERT INTO users (email) VALUES ('secret')");
      app.ask("SELECT 1 FROM users WHERE email LIKE 'secret%'");
      assertThat(app.ask("SELECT email FROM users WHERE email = 'secret'")).isEqualTo("true");
      app.ask("UPDATE users SET email = REPEAT(email, 2) WHERE email <> 'secret'");
      app.await(WHO, "filter");

      String text = String.join("\n", command(operator, 0, "status", app.pid()).out());
      assertThat(text)
          .contains("emails on mem:app: ARMED, mode on", "maybe_present: because")
          .containsPattern("Time .*ARMED \\d")
          .containsPattern("(?s)most often.* 1  SELECT email FROM users WHERE email = \\?")
          .containsPattern("not understood.*\n +1  SELECT . FROM users WHERE email LIKE \\?")
          .containsPattern("(?s)rescan\n.* 1  UPDATE users SET email = REPEAT\\(email, \\?\\)")
          .doesNotContain("secret");

      assertThat(command(operator, 0, "mode", app.pid(), "shadow", "--guard", "Emails").out())
          .containsExactly("emails on mem:app: mode is shadow");
      assertThat(app.ask(WHO)).isEqualTo("database");

      int rebuilds = Integer.parseInt(app.ask("rebuilds"));
      command(operator, 0, "rebuild", app.pid());
      app.await("rebuilds", Integer.toString(rebuilds + 1));
      assertThat(app.log().lines()).allMatch(line -> line.contains(" bloomgate "));
    }
  }

  @Test
  void anAgentThatGaveUpSaysWhyAndADisabledOneLeavesNoTrace() throws Exception {
    Launch misspelt = Launch.legacy(Jdk.CURRENT, directory).embeddedH2();
    Launch off = Launch.legacy(Jdk.CURRENT, directory).embeddedH2().agent();
    try (Running broken = misspelt.agent("guard.emails.colum = users.email").console();
        Running disabled = off.variable("BLOOMGATE_ENABLED", "false").console()) {
      Eventually.passes(
          () -> assertThat(broken.ask("agent")).startsWith("FAILED").contains("emails.column"));
      Output status = command(Jdk.CURRENT, 1, "status", broken.pid(), "--format=json");
      JsonObject json = JsonParser.parseString(String.join("", status.out())).getAsJsonObject();
      assertThat(json.get("unguarded").getAsString()).contains("line 1", "emails.column");

      assertThat(disabled.ask("footprint")).isEqualTo("org.h2.jdbc.JdbcConnection [] []");
      assertThat(command(Jdk.CURRENT, 2, "mode", disabled.pid(), "on").err())
          .singleElement()
          .asString()
          .contains("enabled is false");

      // With two to choose from, it attaches to none.
      assertThat(command(Jdk.CURRENT, 2, "status").err())
          .contains(
              "  " + broken.pid() + " com.example.legacy.Console",
              "  " + disabled.pid() + " com.example.legacy.Console");
    }
  }

  @Test
  void aProcessThatIsNoJvmIsLeftAlone() throws Exception {
    Process cat = new ProcessBuilder("cat").start();
    try {
      assertThat(command(Jdk.CURRENT, 2, "status", Long.toString(cat.pid())).err())
          .singleElement()
          .asString()
          .startsWith("No JVM has the process id");
      assertThat(cat.isAlive()).isTrue();
    } finally {
      cat.destroy();
    }
  }

  @Test
  void version() throws Exception {
    assertThat(command(Jdk.JDK8, 0, "--version").out())
        .singleElement()
        .asString()
        .matches("Bloomgate \\d+\\.\\d+\\.\\d+.*");
  }

  @Test
  void theFileSwitchesTheModeThroughASymbolicLinkUnlessItIsBroken() throws Exception {
    publish(Launch.SETTINGS);
    Path file = Files.createSymbolicLink(directory.resolve("settings"), Path.of("..data/settings"));
    try (Running app =
        application(Jdk.CURRENT, false).variable("BLOOMGATE_CONFIG", file.toString()).console()) {
      app.await(WHO, "filter");
      publish(Launch.SETTINGS + "mode = off");
      app.await(WHO, "database");
      app.ask("INSERT INTO users (email) VALUES ('while off')");

      publish(Launch.SETTINGS + "mode = on\nleese = 1s");
      app.awaitLog("line 5: leese is not a setting", "mode stays off");
      assertThat(app.ask("connect otherwise")).isEqualTo("true");
      assertThat(app.ask(WHO)).isEqualTo("database");

      publish(Launch.SETTINGS);
      app.await(WHO, "filter");
      assertThat(app.ask("SELECT 1 FROM users WHERE email = 'while off'")).isEqualTo("true");
    }
  }

  /** Replaces the settings as Kubernetes does for a ConfigMap. */
  private void publish(String settings) throws IOException {
    Path version = Files.createTempDirectory(directory, "..version");
    Files.writeString(version.resolve("settings"), settings);
    Path link = Files.createSymbolicLink(directory.resolve("..data_tmp"), version);
    Files.move(link, directory.resolve("..data"), ATOMIC_MOVE);
  }

  @ParameterizedTest
  @CsvSource({"JDK8, false", "JDK25, true"})
  void prometheusIsServedOnceItsPortIsFree(Jdk jdk, boolean agent) throws Exception {
    ServerSocket squatter = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    int port = squatter.getLocalPort();
    try (squatter;
        Running app =
            application(jdk, agent)
                .variable("BLOOMGATE_METRICS_LISTEN", Integer.toString(port))
                .variable("BLOOMGATE_AUDIT_RATE", "0")
                .variable("BLOOMGATE_SERVICE_HOST", "secret")
                .options("-Dbloomgate.guard.e'{m}\\n,ails.column=users.email")
                .console()) {
      app.await("state", "ARMED");
      app.awaitLog("metrics.listen cannot use 127.0.0.1:" + port, "BLOOMGATE_SERVICE_HOST");
      squatter.close();
      app.ask("INSERT INTO users (email) VALUES ('secret')");
      assertThat(app.ask("SELECT 1 FROM users WHERE email = 'secret'")).isEqualTo("true");
      assertThat(app.ask(WHO)).isEqualTo("filter");
      app.awaitLog("serving /metrics");

      String reply = scrape(port);
      String guard = "database=mem:app guard=e'{m}\\n,ails";
      assertThat(parse(reply))
          .contains(
              "bloomgate_answered_total " + guard + " 19",
              "bloomgate_passed_total cause=learning " + guard + " 1",
              "bloomgate_passed_total cause=maybe_present " + guard + " 1",
              "bloomgate_pass_duration_seconds_count " + guard + " 2",
              "bloomgate_mismatches_total " + guard + " 0",
              "bloomgate_lag_seconds " + guard + " 0",
              "bloomgate_mode " + guard + " mode=on 1",
              "bloomgate_state " + guard + " state=ARMED 1",
              "bloomgate_state " + guard + " state=SHADOW 0");
      assertThat(reply + app.log()).doesNotContain("secret");
      assertThat(app.log().lines()).allMatch(line -> line.contains(" bloomgate "));
    }
  }

  /** Prefers protobuf, as a server does that collects native histograms. */
  private static String scrape(int port) throws IOException {
    URLConnection http =
        URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openConnection();
    http.setRequestProperty(
        "Accept",
        "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;encoding=delimited,"
            + "text/plain;version=0.0.4;q=0.3");
    try (var in = http.getInputStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private List<String> parse(String reply) throws IOException {
    assumeTrue(
        Files.isDirectory(Path.of("/usr/lib/python3/dist-packages/prometheus_client"))
            || !System.getProperty("servers.required", "false").equals("false"),
        "Install python3-prometheus-client to check the metrics.");
    Process python =
        new ProcessBuilder("/usr/bin/python3", "-c", PARSER)
            .redirectInput(Files.writeString(directory.resolve("metrics"), reply).toFile())
            .redirectErrorStream(true)
            .start();
    List<String> samples = python.inputReader(UTF_8).lines().toList();
    assertThat(python.onExit().join().exitValue()).as("%s", samples).isZero();
    return samples;
  }
}
