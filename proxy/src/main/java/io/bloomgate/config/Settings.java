package io.bloomgate.config;

import java.net.InetSocketAddress;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** All settings, read and checked. Only the mode changes afterwards. */
public final class Settings {
  private static final Pattern ADDRESS =
      Pattern.compile("(?:([\\w.-]+|\\[[\\w:.%]+]):)?(\\d{1,5})");

  private final @Nullable String source;
  private final List<GuardSettings> guards;
  private final @Nullable Writers writers;
  private final boolean enabled;
  private final ModeWatch mode;
  private final List<String> unknownVariables;
  private final @Nullable InetSocketAddress metricsAddress;
  private final double auditRate;
  private final boolean passBeforeSnapshot;
  private final boolean deferTransactions;
  private final @Nullable String directUrl;
  private final Set<String> harmless;
  private final boolean assumeNoTriggers;
  private final Duration lease;
  private final long maxMemory;
  private final @Nullable Path recordDir;
  private final @Nullable Path logFile;
  private final @Nullable String redisUrl;
  private final Duration maxLag;
  private final boolean commitWait;
  private final @Nullable String feedUser;
  private final @Nullable String feedPassword;
  private final String feedPublication;

  Settings(
      @Nullable SettingsFile file,
      Entries entries,
      List<String> unknownVariables,
      ModeWatch.Reader reader)
      throws SettingsException {
    source = file == null ? null : file.name;
    this.unknownVariables = unknownVariables;
    enabled = entries.get(Key.ENABLED, Spelling::flag);
    List<GuardSettings> found = new ArrayList<>();
    for (Entry first : entries.guards()) {
      found.add(new GuardSettings(first, entries));
    }
    guards = Collections.unmodifiableList(found);
    writers = entries.optional(Key.WRITERS, text -> Spelling.choice(text, Writers.values()));
    mode = new ModeWatch(file, entries.get(Key.MODE, Mode::parse), reader);
    auditRate = entries.get(Key.AUDIT_RATE, Quantities::share);
    List<String> choices = Arrays.asList("answer", "pass");
    passBeforeSnapshot =
        entries.get(Key.REPEATABLE_READ, text -> Spelling.choice(text, choices)).equals("pass");
    deferTransactions = entries.get(Key.DEFER_TRANSACTIONS, Spelling::flag);
    directUrl = entries.optional(Key.DIRECT_URL, Settings::checkJdbcUrl);
    Set<String> vouched = entries.optional(Key.HARMLESS, SqlNames::objects);
    harmless = vouched == null ? Collections.emptySet() : vouched;
    assumeNoTriggers = entries.get(Key.ASSUME_NO_TRIGGERS, Spelling::flag);
    lease = entries.get(Key.LEASE, Settings::interval);
    Long memory = entries.optional(Key.MAX_MEMORY, Settings::memory);
    maxMemory = memory == null ? Runtime.getRuntime().maxMemory() / 4 : memory;
    recordDir = entries.optional(Key.RECORD_DIR, Settings::path);
    metricsAddress = entries.optional(Key.METRICS_LISTEN, Settings::address);
    logFile = entries.optional(Key.LOG_FILE, Settings::path);
    redisUrl = entries.optional(Key.REDIS_URL, Settings::checkRedisUrl);
    maxLag = entries.get(Key.MAX_LAG, Settings::interval);
    commitWait = entries.get(Key.COMMIT_WAIT, Spelling::flag);
    feedUser = entries.optional(Key.FEED_USER, Function.identity());
    feedPassword = entries.optional(Key.FEED_PASSWORD, Function.identity());
    feedPublication = entries.get(Key.FEED_PUBLICATION, Function.identity());
  }

  private static Duration interval(String text) {
    Duration interval = Quantities.duration(text);
    if (interval.toMillis() < 1) {
      throw new IllegalArgumentException("'" + text + "' is too short. Write 1ms or more.");
    }
    return interval;
  }

  private static long memory(String text) {
    long bytes = Quantities.bytes(text);
    if (bytes == 0) {
      throw new IllegalArgumentException(
          "'" + text + "' leaves no room for a filter. Write a size such as 512MB.");
    }
    return bytes;
  }

  private static Path path(String text) {
    try {
      // Expand ~ here, since no shell has. A directory named ~ would invite a disastrous "rm -r ~".
      boolean home = text.equals("~") || text.startsWith("~/") || text.startsWith("~\\");
      return Paths.get(home ? System.getProperty("user.home") + text.substring(1) : text);
    } catch (InvalidPathException e) {
      throw new IllegalArgumentException("'" + text + "' is not a path: " + e.getReason() + ".", e);
    }
  }

  private static InetSocketAddress address(String text) {
    Matcher parts = ADDRESS.matcher(text);
    int port = parts.matches() ? Integer.parseInt(parts.group(2)) : 0;
    if (port < 1 || port > 65535) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not an address. Write a port from 1 to 65535 for loopback, or HOST:PORT such as 0.0.0.0:9464.");
    }
    return InetSocketAddress.createUnresolved(
        parts.group(1) == null ? "127.0.0.1" : parts.group(1), port);
  }

  private static String checkRedisUrl(String text) {
    if (!text.matches("(?i)rediss?(-sentinel|-cluster)?://.+")) {
      throw new IllegalArgumentException(
          "the value must start with redis:// or rediss://, or with redis-sentinel:// or"
              + " redis-cluster://.");
    }
    return text;
  }

  private static String checkJdbcUrl(String text) {
    if (!text.startsWith("jdbc:")) {
      throw new IllegalArgumentException(
          "the value must be a JDBC URL, such as jdbc:postgresql://host:5432/database.");
    }
    return text.replaceFirst("^jdbc:bloom:(jdbc:)?", "jdbc:");
  }

  /** Returns the file that was read, if any. */
  public @Nullable String source() {
    return source;
  }

  /** Returns the guards in the order of their first mention. */
  public List<GuardSettings> guards() {
    return guards;
  }

  /** Returns who writes the guarded tables, or null if the user has not said. */
  public @Nullable Writers writers() {
    return writers;
  }

  /** Returns whether connections are wrapped at all. */
  public boolean enabled() {
    return enabled;
  }

  /** Returns the mode as of the last {@link ModeWatch#poll}. */
  public Mode mode() {
    return mode.mode();
  }

  public ModeWatch modeWatch() {
    return mode;
  }

  /** Returns the environment's {@code BLOOMGATE_} names that are no settings. */
  public List<String> unknownVariables() {
    return unknownVariables;
  }

  /** Returns where Prometheus is served, if anywhere. The host is not yet resolved. */
  public @Nullable InetSocketAddress metricsAddress() {
    return metricsAddress;
  }

  /** Returns the share of "absent" verdicts that go to the database anyway. */
  public double auditRate() {
    return auditRate;
  }

  /** Returns whether a REPEATABLE READ transaction gets no answers until it has its snapshot. */
  public boolean passBeforeSnapshot() {
    return passBeforeSnapshot;
  }

  /** Returns whether transaction calls are held back until a statement needs the server. */
  public boolean deferTransactions() {
    return deferTransactions;
  }

  /** Returns the URL by which our own connections pass a pooler. It may hold credentials. */
  public @Nullable String directUrl() {
    return directUrl;
  }

  /** Returns the objects that the user vouches for, as name or schema.name in lower case. */
  public Set<String> harmless() {
    return harmless;
  }

  /** Returns whether to trust that tables whose triggers cannot be seen have none. */
  public boolean assumeNoTriggers() {
    return assumeNoTriggers;
  }

  /** Returns how long one poll of the roster is trusted. */
  public Duration lease() {
    return lease;
  }

  /** Returns the bytes that all filters may take together. */
  public long maxMemory() {
    return maxMemory;
  }

  /** Returns where latency recordings go, if anywhere. */
  public @Nullable Path recordDir() {
    return recordDir;
  }

  /** Returns the file that takes the log, if one is set. */
  public @Nullable Path logFile() {
    return logFile;
  }

  /** Returns the Redis of {@link Writers#REDIS}. It may hold credentials. */
  public @Nullable String redisUrl() {
    return redisUrl;
  }

  /** Returns how far the change log of {@link Writers#ANY} may be behind. */
  public Duration maxLag() {
    return maxLag;
  }

  /** Returns whether a commit that adds a key returns only after {@link #maxLag}. */
  public boolean commitWait() {
    return commitWait;
  }

  /** Returns who reads the change log, or null for the application's user. */
  public @Nullable String feedUser() {
    return feedUser;
  }

  /** Returns the password of {@link #feedUser}. */
  public @Nullable String feedPassword() {
    return feedPassword;
  }

  /** Returns the PostgreSQL publication that carries the change log. */
  public String feedPublication() {
    return feedPublication;
  }
}
