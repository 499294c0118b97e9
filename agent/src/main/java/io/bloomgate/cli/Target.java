package io.bloomgate.cli;

import static java.util.Comparator.comparingInt;

import io.bloomgate.Vendors;
import io.bloomgate.check.DryRun;
import io.bloomgate.config.Settings;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The database that {@code check} or {@code advise} looks at, and the driver that reaches it. */
final class Target {
  private static final String PASSWORD_VARIABLE = "BLOOMGATE_PASSWORD";
  private static final int LOGIN_SECONDS = 10;

  private static final Pattern SECRET_IN_URL =
      Pattern.compile("(?i)(?:password\\w*|pwd|secret|token)=([^&;)]+)|//[^/:@]*:(.+)@");

  /**
   * pgjdbc logs a URL that it cannot parse, password and all. Holding its logger keeps the level
   * that we set from being garbage-collected.
   */
  private static final Logger PGJDBC_LOG = Logger.getLogger("org.postgresql");

  @Option(
      names = "--url",
      required = true,
      paramLabel = "URL",
      description = "The application's JDBC URL, with or without bloom: in it.")
  String url = "";

  @Option(
      names = "--driver",
      required = true,
      paramLabel = "JAR",
      description = "The database's JDBC driver. Repeat it for jars that the driver needs.")
  List<Path> jars = new ArrayList<>();

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "The application's own account, since rights decide what a guard can see.")
  @Nullable String user;

  @Option(
      names = "--password",
      paramLabel = "TEXT",
      description = "Default: $" + PASSWORD_VARIABLE + ", which a list of processes does not show.")
  @Nullable String password;

  private final List<String> secrets = new ArrayList<>();
  private @Nullable Driver driver;

  String plainUrl() {
    return url.trim().replaceFirst("^jdbc:bloom:", "jdbc:");
  }

  private @Nullable String password() {
    return password != null ? password : System.getenv(PASSWORD_VARIABLE);
  }

  Connection connect() throws InputException {
    try {
      return connectAs(null, null);
    } catch (SQLException | RuntimeException | LinkageError e) {
      throw new InputException(
          "Cannot connect: "
              + describe(e)
              + (plainUrl().startsWith("jdbc:h2:")
                  ? "\nAn H2 database must exist already: check neither creates it nor runs INIT."
                  : "")
              + "\nCheck --url, --user, and --password or "
              + PASSWORD_VARIABLE
              + ".");
    }
  }

  DryRun dryRun(Connection connection, Settings settings) throws SQLException {
    return new DryRun(
        Vendors.dialectOf(connection), connection, this::connectAgain, plainUrl(), settings);
  }

  /** Opens a second connection, once the first has shown that the driver can be loaded. */
  Connection connectAgain() throws SQLException {
    try {
      return connectAs(null, null);
    } catch (InputException e) {
      throw new SQLException(e.getMessage(), e);
    }
  }

  /** Where the name or the secret is null, the application's own is used. */
  Connection connectAs(@Nullable String name, @Nullable String secret)
      throws InputException, SQLException {
    Properties info = new Properties();
    String address = Vendors.forOwnUse(plainUrl(), new Properties());
    address = set(info, "user", user, name, address);
    address = set(info, "password", password(), secret, address);
    Stream.of(password(), secret).filter(s -> s != null && !s.isEmpty()).forEach(secrets::add);
    Connection connection = driver().connect(address, info);
    if (connection == null) {
      throw new SQLException("the driver does not accept the URL");
    }
    return connection;
  }

  /** Returns the URL without a value that is overridden, since most drivers let the URL win. */
  private static String set(
      Properties info, String key, @Nullable String usual, @Nullable String other, String url) {
    String value = other != null ? other : usual;
    if (value != null) {
      info.setProperty(key, value);
    }
    return other == null ? url : url.replaceAll("(?i)(?<=[?&])" + key + "=[^&]*&?", "");
  }

  private Driver driver() throws InputException, SQLException {
    if (driver != null) {
      return driver;
    }
    PGJDBC_LOG.setLevel(Level.OFF);
    System.setProperty("mariadb.logging.disable", "true");
    DriverManager.setLoginTimeout(LOGIN_SECONDS);
    List<String> found = new ArrayList<>();
    try {
      for (Driver candidate : ServiceLoader.load(Driver.class, loader())) {
        if (candidate.acceptsURL(plainUrl())) {
          driver = candidate;
          return candidate;
        }
        found.add(candidate.getClass().getName());
      }
    } catch (ServiceConfigurationError | LinkageError | IOException e) {
      throw new InputException(
          "Cannot load a driver from "
              + jars
              + " ("
              + e
              + "). Add the jars that it needs with --driver, or use the application's Java.");
    }
    throw new InputException(
        found.isEmpty()
            ? "There is no JDBC driver in " + jars + ". Give --driver the application's own."
            : "--url is not accepted by "
                + String.join(" or ", found)
                + ". Check that it is a whole JDBC URL, and that --driver is for that database.");
  }

  /** The driver sees the JDK alone, and none of our libraries. */
  private ClassLoader loader() throws InputException, IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      if (!Files.isRegularFile(jar) || !Files.isReadable(jar)) {
        throw new InputException("Cannot read " + jar + ". Give --driver the driver's jar.");
      }
      urls.add(jar.toUri().toURL());
    }
    return new URLClassLoader(
        urls.toArray(new URL[0]), ClassLoader.getSystemClassLoader().getParent());
  }

  /** A driver's message, which may quote the URL or any part of it, without the passwords. */
  String describe(Throwable failure) {
    String text = failure.getMessage() == null ? failure.toString() : failure.getMessage();
    text =
        text.replace(Vendors.forOwnUse(plainUrl(), new Properties()), "(the URL)")
            .replace(plainUrl(), "(the URL)");
    for (Matcher secret = SECRET_IN_URL.matcher(url); secret.find(); ) {
      String written = secret.group(secret.group(1) != null ? 1 : 2);
      secrets.add(written);
      secrets.add(decoded(written));
    }
    secrets.sort(comparingInt(secret -> -secret.length()));
    for (String secret : secrets) {
      text = text.replace(secret, "***");
    }
    return text.trim();
  }

  private static String decoded(String text) {
    try {
      return URLDecoder.decode(text, "UTF-8");
    } catch (IOException | IllegalArgumentException e) {
      return text;
    }
  }
}
