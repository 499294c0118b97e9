package io.bloomgate.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.agent.Launch.Output;
import io.bloomgate.testing.Server;
import io.bloomgate.testing.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.sql.PooledConnection;
import javax.transaction.xa.XAResource;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** An application that casts to its driver's classes behaves as it does without the agent. */
class CastsIT {
  private static final String CASTS = "com.example.legacy.Casts";
  private static final String[] EVERY_STEP = {
    CASTS,
    "tests",
    "connection",
    "deferredStatement",
    "answeredStatement",
    "answeredResult",
    "learnedResult",
    "byTurns",
    "afterFailure",
    "proxied",
    "metaData",
    "xa"
  };

  private static final List<Class<?>> WRAPPED =
      List.of(
          Connection.class,
          Statement.class,
          ResultSet.class,
          DatabaseMetaData.class,
          ResultSetMetaData.class,
          PooledConnection.class,
          XAResource.class);

  @TempDir Path directory;

  static Stream<Arguments> stacks() {
    return Stream.of(
            Arguments.of(Jdk.JDK8, Server.H2),
            Arguments.of(Jdk.JDK25, Server.POSTGRESQL),
            Arguments.of(Jdk.CURRENT, Server.MARIADB),
            Arguments.of(Jdk.JDK8, Server.MYSQL))
        .limit(Boolean.getBoolean("stacks") ? 4 : 2);
  }

  @ParameterizedTest
  @MethodSource("stacks")
  void everyCastWorksAndLosesNoKey(Jdk jdk, Server server) throws Exception {
    Output plain = run(Launch.legacy(jdk, directory), server);
    Output guarded = run(Launch.legacy(jdk, directory).agent(), server);
    assertThat(plain.out()).contains("instanceof: truetruetruefalse", "xa: true true");
    assertThat(guarded.out())
        .as("%s", guarded)
        .containsExactlyElementsOf(
            plain.out().stream().map(line -> line.replace("# database", "# filter")).toList());
    assertThat(guarded.err()).anyMatch(line -> line.contains("used a cast to"));
    assertThat(guarded.errors()).isEmpty();
    assertThat(guarded.noise()).isEmpty();
  }

  private static Output run(Launch launch, Server server) throws Exception {
    if (server == Server.H2) {
      return launch.embeddedH2().run(EVERY_STEP);
    }
    try (TestDatabase database = server.create()) {
      return launch.database(database).run(EVERY_STEP);
    }
  }

  /** The application is a module, its casts are in a class file of Java 1.4, and it lacks H2. */
  @Test
  void soDoesOneInAnOldClassFileOnTheModulePath() throws Exception {
    String name = "com/example/legacy/DriverClasses.class";
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(Files.readAllBytes(Jars.JAVA_8_CLASSES.resolve(name)))
        .accept(writer, ClassReader.SKIP_FRAMES);
    byte[] old = writer.toByteArray();
    old[7] = 48;
    Path application =
        new Jars().addPackages("", "legacy").add(name, old).writeTo(directory.resolve("app.jar"));
    String modules = application + File.pathSeparator + Jars.of("mariadb-java-client").get(0);
    try (TestDatabase database = Server.MARIADB.create()) {
      Output output =
          new Launch(Jdk.CURRENT, directory)
              .database(database)
              .agent()
              .run("-p", modules, "--add-modules", "java.sql", "-m", "app/" + CASTS, "connection");
      assertThat(output.out())
          .as("%s", output)
          .containsExactly("# filter", "# filter", "connection: true true");
    }
  }

  @Test
  void aPackageThatOnlyBeginsLikeTheJdksIsRewritten() throws IOException {
    byte[] casting =
        Files.readAllBytes(Jars.JAVA_8_CLASSES.resolve("com/example/legacy/DriverClasses.class"));
    DriverTransformer transformer = new DriverTransformer();
    ClassLoader other = ClassLoader.getPlatformClassLoader();
    assertThat(transformer.transform(other, "javaapplication1/Dao", null, null, casting))
        .isNotNull();
    assertThat(transformer.transform(other, "javax/sql/Dao", null, null, casting)).isNull();
  }

  /** The added method would make another thread wait until the class has been initialised. */
  @Test
  void aCastToTheApplicationsOwnClassIsLeftAlone() {
    assertThat(CastWriter.concerns("com/acme/Worker", "com/acme/jobs/InsertStatement")).isFalse();
    assertThat(CastWriter.concerns("com/acme/Dao", "org/sqlite/SQLiteConnection")).isTrue();
    assertThat(CastWriter.concerns("org/sqlite/Function", "org/sqlite/SQLiteConnection")).isTrue();
    assertThat(CastWriter.concerns("org/h2/tools/Csv", "org/h2/jdbc/JdbcConnection")).isTrue();
  }

  static Stream<Path> drivers() {
    return Stream.of(
            Jars.drivers(Jdk.CURRENT),
            Jars.of("hsqldb"),
            Jars.other(
                "h2-1.4.200",
                "postgresql-9.4.1212",
                "mysql-connector-java-5.1.49",
                "mariadb-java-client-2.7.12"))
        .flatMap(List::stream);
  }

  @ParameterizedTest
  @MethodSource("drivers")
  void eachClassThatGetsAWrapperIsKnownByItsName(Path jar) throws IOException {
    List<String> wrapped = new ArrayList<>();
    try (ZipFile zip = new ZipFile(jar.toFile());
        URLClassLoader loader =
            new URLClassLoader(
                new URL[] {jar.toUri().toURL()}, ClassLoader.getPlatformClassLoader())) {
      for (String entry : zip.stream().map(ZipEntry::getName).toList()) {
        String name = entry.replaceFirst("\\.class$", "");
        if (!name.equals(entry) && isWrapped(name.replace('/', '.'), loader)) {
          wrapped.add(name);
        }
      }
    }
    assertThat(wrapped).isNotEmpty().filteredOn(name -> !CastWriter.mayBeWrapped(name)).isEmpty();
  }

  private static boolean isWrapped(String name, ClassLoader loader) {
    try {
      Class<?> type = Class.forName(name, false, loader);
      return !type.isInterface()
          && Modifier.isPublic(type.getModifiers())
          && WRAPPED.stream().anyMatch(jdbc -> jdbc.isAssignableFrom(type));
    } catch (ClassNotFoundException | LinkageError needsAnotherLibrary) {
      return false;
    }
  }
}
