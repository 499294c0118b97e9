package io.bloomgate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.codahale.metrics.MetricRegistry;
import io.bloomgate.config.Settings;
import io.bloomgate.database.Endpoint;
import io.bloomgate.database.Engines;
import io.bloomgate.jdbc.GuardedConnection;
import io.bloomgate.jdbc.GuardedPooledConnection;
import io.bloomgate.metrics.Metrics;
import io.bloomgate.runtime.Log;
import io.bloomgate.session.CommitWait;
import io.bloomgate.session.Session;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import javax.sql.CommonDataSource;
import javax.sql.DataSource;
import javax.sql.PooledConnection;
import org.jspecify.annotations.Nullable;

/**
 * Internal: the one place where a driver's connection becomes a guarded one, whether it came
 * through the URL prefix, a wrapped data source or the agent. Its public methods speak JDK types
 * only, so that an application's copy can hand over to the agent's. The {@code wrap} methods throw
 * only for bad settings, and leave the connection open.
 */
public final class Gateway {
  /** The system property in which {@code status} finds why a JVM is not guarded. */
  public static final String UNGUARDED = "io.bloomgate.unguarded";

  private static final String DISABLED = "enabled is false, so connections are not wrapped";
  private static final Map<List<Object>, Endpoint> ENDPOINTS = new ConcurrentHashMap<>();
  private static final Engines ENGINES =
      new Engines(
          Vendors::dialectOf,
          Vendors::peersOf,
          () -> ENDPOINTS.values().removeIf(Endpoint::isRetired));
  private static final Set<String> UNWATCHED = ConcurrentHashMap.newKeySet();
  private static final AtomicBoolean missingSettingsLogged = new AtomicBoolean();
  private static final AtomicBoolean mirrored = new AtomicBoolean();
  private static final SettingsSource SETTINGS = new SettingsSource();

  /** How to stop the server on each address. */
  private static final Map<InetSocketAddress, Runnable> METRICS_SERVERS = new ConcurrentHashMap<>();

  /** Whether the agent sends every connection of the JVM here. */
  private static volatile boolean seesAllConnections;

  static {
    LogDestination.stderrIfRelocated();
  }

  private static final @Nullable Handover AGENT =
      Handover.find(
          () ->
              unwatched(
                  "the agent could not start, so connections without the jdbc:bloom: prefix are not"
                      + " watched; correct what its log line names, or remove -javaagent"));

  private Gateway() {}

  /**
   * Names the agent's settings file, or has it searched for, and checks the settings now. Returns
   * whether Bloomgate is enabled.
   */
  public static boolean configure(@Nullable String file) throws SQLException {
    seesAllConnections = wraps(SETTINGS.configure(file));
    return seesAllConnections;
  }

  private static boolean wraps(Settings settings) {
    if (settings.enabled()) {
      return true;
    }
    if (seesAllConnections) {
      unwatched(
          "a connection has enabled = false, so its writes are unseen; set that for the whole JVM or not at all");
    } else if (System.setProperty(UNGUARDED, DISABLED) == null) {
      Log.info(DISABLED);
    }
    return false;
  }

  /** The properties without Bloomgate's own. */
  public static Properties forDriver(Properties info) {
    return info.keySet().stream().anyMatch(name -> Origin.isSetting(String.valueOf(name)))
            || info.stringPropertyNames().stream().anyMatch(Origin::isSetting)
        ? Origin.copy(info, name -> !Origin.isSetting(name))
        : info;
  }

  /**
   * Applies the {@code bloomgate.*} properties to what this thread wraps, until the result is run.
   */
  public static Runnable offerSettings(Properties info) {
    return OfferedSettings.offer(Origin.copy(info, Origin::isSetting));
  }

  /** Checks the settings first, so that a bad one leaves the database untouched. */
  public static Connection connect(Driver driver, String url, Properties info) throws SQLException {
    if (AGENT != null) {
      return (Connection) AGENT.call("connect", driver, url, info);
    }
    Origin origin = Origin.of(driver, url, info);
    Settings settings = settingsFor(origin);
    Runnable withdraw = offerSettings(info);
    Connection raw;
    try {
      raw = driver.connect(url, forDriver(info));
    } catch (SQLException e) {
      raw = giveWay(e, driver, url, () -> driver.connect(url, forDriver(info)));
    } finally {
      withdraw.run();
    }
    if (raw == null) {
      throw new SQLException(driver.getClass().getName() + " does not accept this URL", "08001");
    }
    return isExempt(raw) ? raw : guard(raw, origin, settings);
  }

  /** Takes a connection from a source that was given to {@link Bloomgate#wrap}. */
  public static Connection take(
      DataSource source, @Nullable String user, @Nullable String password, Properties overrides)
      throws SQLException {
    if (AGENT != null) {
      return (Connection) AGENT.call("take", source, user, password, overrides);
    }
    Runnable withdraw = OfferedSettings.offer(overrides);
    try {
      Connection raw;
      try {
        raw = connectTo(source, user, password);
      } catch (SQLException e) {
        raw = giveWay(e, source, null, () -> connectTo(source, user, password));
      }
      try {
        return wrap(raw, source, user, password);
      } catch (SQLException e) {
        raw.close();
        throw e;
      }
    } finally {
      withdraw.run();
    }
  }

  private static Connection connectTo(
      DataSource source, @Nullable String user, @Nullable String password) throws SQLException {
    return user == null && password == null
        ? source.getConnection()
        : source.getConnection(user, password);
  }

  /** One more try of the application's call that opens a connection. */
  @FunctionalInterface
  public interface Retry<T> {
    T open() throws SQLException;
  }

  /**
   * The server has refused the application a connection. If ours may have taken its place, this
   * closes them and tries again for a moment. Otherwise it throws the refusal.
   *
   * @param url null for a data source
   */
  public static <T> T giveWay(
      SQLException refusal, Object source, @Nullable String url, Retry<T> retry)
      throws SQLException {
    String address = url != null ? url : Origin.urlOf(source);
    SQLException last = refusal;
    // The server frees a closed connection's place a few milliseconds later.
    for (long millis = 10; millis <= 320 && gaveWay(last, source, address); millis *= 2) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(millis));
      try {
        return retry.open();
      } catch (SQLException e) {
        last = e;
      }
    }
    throw last;
  }

  private static boolean gaveWay(SQLException refusal, Object source, @Nullable String url) {
    boolean any = false;
    for (Endpoint endpoint : ENDPOINTS.values()) {
      boolean sameServer =
          url == null
              ? endpoint.sourceType == source.getClass()
              : Origin.serverOf(url).equals(Origin.serverOf(endpoint.url));
      any |= sameServer && !Origin.isOwnConnect() && ENGINES.giveWay(endpoint, refusal);
    }
    return any;
  }

  public static Connection wrap(Connection raw, Driver driver, String url, Properties info)
      throws SQLException {
    return isExempt(raw) ? raw : wrap(raw, Origin.of(driver, url, info));
  }

  public static Connection wrap(
      Connection raw, DataSource source, @Nullable String user, @Nullable String password)
      throws SQLException {
    return isExempt(raw) ? raw : wrap(raw, Origin.of(source, raw, user, password));
  }

  public static PooledConnection wrap(
      PooledConnection raw,
      CommonDataSource source,
      @Nullable String user,
      @Nullable String password)
      throws SQLException {
    if (raw == null || raw instanceof GuardedPooledConnection || Origin.isOwnConnect()) {
      return raw;
    }
    Origin origin = Origin.of(source, null, user, password);
    Settings settings = settingsFor(origin);
    if (!wraps(settings)) {
      return raw;
    }
    return GuardedPooledConnection.wrap(
        raw,
        handle -> open(handle, origin, settings),
        Gateway::couldNotWrap,
        ENGINES.branches,
        new CommitWait(settings));
  }

  /** Whether it is ours or is wrapped already, perhaps below a pool or another wrapper. */
  public static boolean isExempt(@Nullable Connection raw) {
    if (raw == null || raw instanceof GuardedConnection || Origin.isOwnConnect()) {
      return true;
    }
    try {
      return raw.isWrapperFor(GuardedConnection.class)
          && raw.unwrap(GuardedConnection.class) != null;
    } catch (SQLException | RuntimeException | AbstractMethodError e) {
      // A driver from before JDBC 4.
      return false;
    }
  }

  private static Connection wrap(Connection raw, Origin origin) throws SQLException {
    return guard(raw, origin, settingsFor(origin));
  }

  private static Connection guard(Connection raw, Origin origin, Settings settings) {
    if (!wraps(settings)) {
      return raw;
    }
    if (origin.unwatchable != null) {
      unwatched(origin.unwatchable);
      return raw;
    }
    try {
      return GuardedConnection.wrap(raw, open(raw, origin, settings));
    } catch (RuntimeException | LinkageError e) {
      couldNotWrap(raw.getClass().getName(), e);
      return raw;
    }
  }

  /** Reports a fault of ours, after which the application gets the driver's own connection. */
  public static void couldNotWrap(String className, Throwable cause) {
    StackTraceElement[] frames = cause.getStackTrace();
    unwatched(
        "a connection of "
            + className
            + " could not be wrapped ("
            + Log.describe(cause)
            + (frames.length > 0 ? " at " + frames[0] : "")
            + "); please report this");
  }

  private static Session open(Connection raw, Origin origin, Settings settings) {
    Endpoint endpoint =
        ENDPOINTS.compute(
            origin.key,
            (key, known) ->
                known != null && !known.isRetired()
                    ? known
                    : new Endpoint(origin.url, settings, origin, origin.sourceType, origin.varies));
    ENGINES.connectedBy(endpoint, origin);
    boolean idle = settings.guards().isEmpty() && settings.recordDir() == null;
    if (idle && settings.source() == null && !missingSettingsLogged.getAndSet(true)) {
      Log.warn(
          "found no bloomgate.properties in the working directory or on the class path, so a"
              + " connection has no guards; name the file with -Dbloomgate.config=FILE");
    }
    serveMetrics(settings);
    Session session = new Session(ENGINES, endpoint, raw);
    if (origin.runsScript) {
      session.ranScript();
    }
    return session;
  }

  private static Settings settingsFor(Origin origin) throws SQLException {
    Endpoint known = ENDPOINTS.get(origin.key);
    return known != null && !known.isRetired() ? known.settings : SETTINGS.load(origin.overrides);
  }

  private static void serveMetrics(Settings settings) {
    InetSocketAddress address = settings.metricsAddress();
    if (address != null) {
      METRICS_SERVERS.computeIfAbsent(address, Gateway::startMetricsServer);
    }
  }

  private static Runnable startMetricsServer(InetSocketAddress address) {
    try {
      return MetricsServer.start(address);
    } catch (LinkageError e) {
      Log.warn(MetricsServer.LACKS_LIBRARY);
      return () -> {};
    }
  }

  /** Some route to a database cannot be watched, so from now on no guard answers. */
  public static void unwatched(String reason) {
    if (UNWATCHED.add(reason)) {
      ENGINES.shared.blindSpots.add(reason);
      Log.warn("no guard answers in this JVM: " + reason);
    }
  }

  static MetricRegistry metrics() {
    if (AGENT != null && !mirrored.getAndSet(true)) {
      AGENT.tell("mirrorMetrics", MetricsMirror.RECEIVER);
    }
    return Metrics.registry();
  }

  /** Reports this copy's metrics to another copy's {@link MetricsMirror}, as they come and go. */
  public static void mirrorMetrics(BiConsumer<String, @Nullable Object> receiver) {
    Metrics.registry().addListener(new MetricsMirror(receiver));
  }

  public static void shutdown() {
    if (AGENT != null) {
      AGENT.tell("shutdown");
    }
    ENGINES.shutdown();
    ENDPOINTS.clear();
    SETTINGS.forget();
    METRICS_SERVERS.values().forEach(Runnable::run);
    METRICS_SERVERS.clear();
  }
}
