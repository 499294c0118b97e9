package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The jars themselves, and the ways in which they and the application may be loaded. */
class PackagingIT {
  private static final String SIMPLE = "com.example.legacy.Simple";

  @TempDir Path directory;

  @Test
  void theJarsShowNothingOfTheirLibrariesButTheLicences() throws IOException {
    assertThat(files(Jars.AGENT))
        .contains("META-INF/LICENSE", "META-INF/NOTICE", "META-INF/licenses/asm.txt")
        .noneMatch(name -> name.contains("META-INF/services/"))
        .filteredOn(name -> !name.matches("(META|BLOOMGATE)-INF/.*"))
        .containsExactlyInAnyOrder(
            "io/bloomgate/agent/Premain.class", "io/bloomgate/agent/PrivateLoader.class");
    assertThat(files(Jars.DRIVER))
        .contains(
            "META-INF/NOTICE", "META-INF/licenses/asm.txt", "META-INF/services/java.sql.Driver")
        .allMatch(name -> name.matches("(META-INF|io/bloomgate)/.*"));
  }

  private static List<String> files(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
    }
  }

  @ParameterizedTest
  @EnumSource
  void theAgentJarIsTheCommandLine(Jdk jdk) throws Exception {
    Output output =
        new Launch(jdk, directory).run("-jar", Jars.AGENT.toString(), "size", "--keys", "100M");
    assertThat(output.out()).anyMatch(line -> line.contains("958,505,838"));
    assertThat(output.err()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void theDriverJarWorksAloneAndLogsToStderr(Jdk jdk) throws Exception {
    Output output =
        withDriverJar(Launch.legacy(jdk, directory)).embeddedH2().urlPrefix().run(SIMPLE);
    assertThat(output.out()).containsExactly("found: true", "answered by: filter");
    assertThat(output.err()).anyMatch(line -> line.contains("emails"));
    assertThat(output.noise()).isEmpty();
  }

  private static Launch withDriverJar(Launch launch) throws IOException {
    return launch.classPath(List.of(Jars.DRIVER)).settingsInWorkingDirectory();
  }

  @RepeatedTest(5)
  void ourDriverAndAVendorsInitialiseTogetherOnJava8() throws Exception {
    Output output =
        withDriverJar(Launch.legacy(Jdk.JDK8, directory)).run("com.example.legacy.DriverRace");
    assertThat(output.out()).containsExactly("io.bloomgate.BloomDriver");
  }

  @Test
  void ourDriverRegistersOnJava8ThoughAnEarlierOneIsBroken() throws Exception {
    Path broken =
        new Jars()
            .add("META-INF/services/java.sql.Driver", "com.example.MissingDriver")
            .writeTo(directory.resolve("broken.jar"));
    Output output =
        withDriverJar(Launch.legacy(Jdk.JDK8, directory).classPath(List.of(broken)))
            .run("com.example.legacy.DriverRace");
    assertThat(output.out()).containsExactly("io.bloomgate.BloomDriver");
  }

  /**
   * MariaDB's driver is a named module that exports little; the application is an automatic one.
   */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void modulePath(boolean agent) throws Exception {
    Path application = new Jars().addPackages("", "legacy").writeTo(directory.resolve("app.jar"));
    String modules = application + File.pathSeparator + Jars.of("mariadb-java-client").get(0);
    try (TestDatabase database = Server.MARIADB.create()) {
      Launch launch = new Launch(Jdk.CURRENT, directory).database(database);
      if (agent) {
        launch.agent();
      } else {
        launch.settingsInWorkingDirectory().urlPrefix();
        modules += File.pathSeparator + Jars.DRIVER;
      }
      Output output = launch.run("-p", modules, "--add-modules", "java.sql", "-m", "app/" + SIMPLE);
      assertThat(output.out())
          .as("%s", output)
          .containsExactly("found: true", "answered by: filter");
      assertThat(output.noise()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void driverInALoaderOfItsOwn(boolean agent) throws Exception {
    Launch launch =
        new Launch(Jdk.CURRENT, directory).classPath(List.of(Jars.JAVA_8_CLASSES)).embeddedH2();
    Output output =
        (agent ? launch.agent() : withDriverJar(launch).urlPrefix())
            .run(
                "com.example.legacy.ChildLoader", Jars.of("h2").get(0).toString(), "org.h2.Driver");
    assertThat(output.out()).containsExactly("plugin: guarded");
  }

  private enum Deployment {
    AGENT_AND_DRIVER_IN_TOMCAT,
    AGENT_AND_DRIVER_IN_WAR,
    BLOOMGATE_AND_DRIVER_IN_WAR,
    AGENT_AND_ALL_IN_WAR
  }

  @ParameterizedTest
  @EnumSource
  void aWarIsRedeployedWithoutALeak(Deployment deployment) throws Exception {
    List<Path> inWar = new ArrayList<>();
    List<Path> inTomcat = new ArrayList<>(Jars.of("tomcat-embed-core", "tomcat-annotations-api"));
    boolean shared = deployment == Deployment.AGENT_AND_DRIVER_IN_TOMCAT;
    boolean callsShutdown = deployment.compareTo(Deployment.BLOOMGATE_AND_DRIVER_IN_WAR) >= 0;
    (shared ? inTomcat : inWar).addAll(Jars.of("mariadb-java-client"));
    try (TestDatabase database = Server.MARIADB.create()) {
      Launch launch = new Launch(Jdk.CURRENT, directory).database(database);
      if (deployment != Deployment.BLOOMGATE_AND_DRIVER_IN_WAR) {
        launch.agent();
      }
      if (callsShutdown) {
        inWar.add(Jars.DRIVER);
        launch.urlPrefix();
      }
      Output output =
          launch
              .classPath(inTomcat)
              .classPath(List.of(Jars.TEST_CLASSES))
              .run(
                  "--add-opens=java.base/java.lang=ALL-UNNAMED",
                  "--add-opens=java.rmi/sun.rmi.transport=ALL-UNNAMED",
                  "-Ddb.driver=org.mariadb.jdbc.Driver",
                  "-Dtomcat.util.scan.StandardJarScanFilter.jarsToSkip=*.jar",
                  "com.example.modern.Redeploy",
                  war(inWar).toString());
      assertThat(output.out())
          .as("%s", output)
          .contains("leaked loaders: 0")
          .filteredOn(line -> line.matches("deployment .*: guarded"))
          .hasSize(2);
      assertThat(output.err())
          .noneMatch(line -> line.matches(".*(thread named|ThreadLocal with|bloomgate ERROR).*"));
      if (!shared) {
        assertThat(output.out()).as("%s", output).contains("MBeans: 0");
      }
      if (callsShutdown) {
        assertThat(output.out()).as("%s", output).contains("threads: []");
      }
    }
  }

  private Path war(List<Path> libraries) throws IOException {
    return new Jars()
        .add(
            "WEB-INF/web.xml",
            "<web-app><listener><listener-class>com.example.webapp.Shop</listener-class>"
                + "</listener></web-app>")
        .add("WEB-INF/classes/bloomgate.properties", Launch.SETTINGS)
        .addPackages("WEB-INF/classes/", "webapp", "legacy")
        .addJars("WEB-INF/lib/", libraries)
        .writeTo(directory.resolve("shop.war"));
  }
}
