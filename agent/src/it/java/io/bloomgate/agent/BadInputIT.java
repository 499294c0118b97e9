package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever is wrong, the agent says so in one line and the application runs as before. */
class BadInputIT {
  private static final String SIMPLE = "com.example.legacy.Simple";

  @TempDir Path directory;

  private Launch application() throws Exception {
    return Launch.legacy(Jdk.CURRENT, directory).embeddedH2();
  }

  private static void assertUnguarded(Output output, String... line) {
    assertThat(output.out())
        .as("%s", output)
        .containsExactly("found: true", "answered by: database");
    assertThat(output.err()).singleElement().asString().contains(line);
  }

  @Test
  void missingSettingsFile() throws Exception {
    Output output = application().run("-javaagent:" + Jars.AGENT + "=nowhere.properties", SIMPLE);
    assertUnguarded(output, "nowhere.properties", "runs unguarded");
  }

  @Test
  void misspeltSetting() throws Exception {
    Output output = application().agent("guard.emails.colum = users.email").run(SIMPLE);
    assertUnguarded(output, "guards.properties", "guard.emails.column", "runs unguarded");
  }

  @Test
  void misspeltConnectionProperty() throws Exception {
    Output output = application().agent().run(SIMPLE, "bloomgate.audit-rat", "0");
    assertUnguarded(output, "audit-rate", "runs unguarded");
  }

  @Test
  void securityManager() throws Exception {
    Path policy = directory.resolve("all.policy");
    Files.writeString(policy, "grant { permission java.security.AllPermission; };");
    Output output =
        Launch.legacy(Jdk.JDK8, directory)
            .embeddedH2()
            .agent()
            .run("-Djava.security.manager", "-Djava.security.policy=" + policy, SIMPLE);
    assertUnguarded(output, "a security manager is installed", "runs unguarded");
  }

  /** Simulated: every class but those that Java 6 could load is made too new for this JVM. */
  @Test
  void jvmThatIsTooOld() throws Exception {
    Jars tooNew = new Jars();
    try (ZipFile jar = new ZipFile(Jars.AGENT.toFile())) {
      for (ZipEntry entry : jar.stream().filter(entry -> !entry.isDirectory()).toList()) {
        byte[] content = jar.getInputStream(entry).readAllBytes();
        if (entry.getName().endsWith(".class") && content[7] > Opcodes.V1_6) {
          content[7] = Byte.MAX_VALUE;
        }
        tooNew.add(entry.getName(), content);
      }
    }
    Path agent = tooNew.writeTo(directory.resolve("agent.jar"));
    assertUnguarded(application().run("-javaagent:" + agent, SIMPLE), "needs Java 8 or later");
  }

  @Test
  void noSettingsAnywhere() throws Exception {
    Output output = application().run("-javaagent:" + Jars.AGENT, SIMPLE);
    assertUnguarded(output, "no bloomgate.properties", "-Dbloomgate.config");
  }

  @Test
  void missingInnerDriverIsNamed() throws Exception {
    Output output =
        new Launch(Jdk.CURRENT, directory)
            .classPath(List.of(Jars.JAVA_8_CLASSES, Jars.DRIVER))
            .database("jdbc:bloom:postgresql://127.0.0.1/shop", "shop", "secret")
            .expectingStatus(1)
            .run(SIMPLE);
    assertThat(output.err()).first().asString().contains("SQLException", "org.postgresql.Driver");
  }

  @Test
  void jvmWithoutJdbc() throws Exception {
    Output output =
        new Launch(Jdk.CURRENT, directory)
            .agent()
            .run("--limit-modules", "java.base,java.instrument", "--version");
    assertThat(output.out()).isNotEmpty();
    assertThat(output.err()).singleElement().asString().contains("java.sql", "runs unguarded");
  }

  @Test
  void agentNamedTwice() throws Exception {
    Output output = application().agent().agent().run(SIMPLE);
    assertThat(output.out()).contains("answered by: filter");
    assertThat(output.noise()).singleElement().asString().contains("twice");
  }

  @Test
  void driverLoadedByAnEarlierAgent() throws Exception {
    Path early =
        new Jars()
            .add("META-INF/MANIFEST.MF", "Premain-Class: com.example.legacy.EarlyAgent\n")
            .writeTo(directory.resolve("early.jar"));
    Output output =
        application()
            .options("-javaagent:" + early + "=org.h2.Driver")
            .agent()
            .run("-Dexpected=SUSPENDED", SIMPLE);
    assertThat(output.out()).containsExactly("found: true", "answered by: database");
    assertThat(output.err())
        .first()
        .asString()
        .contains("org.h2.Driver was loaded", "first -javaagent");
  }

  @Test
  void driverThatCannotBeInstrumented() throws Exception {
    Path jar =
        new Jars()
            .add("org/h2/extra/FullDataSource.class", dataSourceWithNoRoomForHooks())
            .writeTo(directory.resolve("full.jar"));
    Output output =
        application()
            .classPath(List.of(jar))
            .agent()
            .run("com.example.legacy.SideDoors", "org.h2.extra.FullDataSource");
    assertThat(output.out()).startsWith("before: filter", "found: true", "after: database");
    assertThat(output.out().get(3)).contains("FullDataSource could not be instrumented");
  }

  private static byte[] dataSourceWithNoRoomForHooks() {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(Opcodes.V1_8, 0, "org/h2/extra/FullDataSource", null, "java/lang/Object", null);
    MethodVisitor method =
        writer.visitMethod(
            Opcodes.ACC_PUBLIC, "getConnection", "()Ljava/sql/Connection;", null, null);
    method.visitInsn(Opcodes.ACONST_NULL);
    method.visitInsn(Opcodes.ARETURN);
    method.visitMaxs(0, 0);
    int constants = 0;
    while (constants < 65_530) {
      constants = writer.newConst(constants);
    }
    return writer.toByteArray();
  }

  @Test
  void unsupportedDatabaseIsPassedThroughAndItsGuardRefused() throws Exception {
    Output output = onHsqldb().run("-Dexpected=REFUSED", SIMPLE);
    assertUnguarded(output, "emails", "HSQL");
  }

  @Test
  void aCastWorksOnAnUnsupportedDatabaseToo() throws Exception {
    Output output = onHsqldb().run("com.example.modern.Casts");
    assertThat(output.out()).containsExactly("wrapped: true", "cast: true");
  }

  private Launch onHsqldb() throws Exception {
    return Launch.legacy(Jdk.CURRENT, directory)
        .classPath(List.of(Jars.TEST_CLASSES))
        .classPath(Jars.of("hsqldb"))
        .agent()
        .database("jdbc:hsqldb:mem:app", "sa", "")
        .options("-Ddb.setup=" + Launch.USERS);
  }
}
