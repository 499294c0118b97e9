package io.bloomgate;

import io.bloomgate.coherence.Coherence;
import io.bloomgate.config.Settings;
import io.bloomgate.config.SettingsException;
import io.bloomgate.guard.Engines;
import io.bloomgate.guard.Login;
import io.bloomgate.guard.Session;
import io.bloomgate.jdbc.GuardedConnection;
import io.bloomgate.jdbc.GuardedPooledConnection;
import io.bloomgate.metrics.Log;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.CommonDataSource;
import javax.sql.DataSource;
import javax.sql.PooledConnection;
import org.jspecify.annotations.Nullable;

/**
 * Internal: the one place where a driver's connection becomes a guarded one, whether it came
 * through the URL prefix, a wrapped data source or the agent. It speaks JDK types only, so that the
 * agent can call it across class loaders. Its methods throw only for bad settings.
 */
public final class Gateway {
  private static final Map<List<Object>, Login> LOGINS = new ConcurrentHashMap<>();
  private static final Engines ENGINES =
      new Engines(Coherence::peersOf, () -> LOGINS.values().removeIf(Login::isRetired));
  private static final Set<String> UNWATCHED = ConcurrentHashMap.newKeySet();
  private static volatile @Nullable String settingsFile;

  private Gateway() {}

  /** Names the settings file, or has it searched for, and checks the settings now. */
  public static void configure(@Nullable String file) throws SQLException {
    settingsFile = file;
    load(new Properties());
  }

  /** The properties without Bloomgate's own. */
  public static Properties forDriver(Properties info) {
    return info.keySet().stream().anyMatch(name -> Origin.isSetting(String.valueOf(name)))
            || info.stringPropertyNames().stream().anyMatch(Origin::isSetting)
        ? Origin.copy(info, name -> !Origin.isSetting(name))
        : info;
  }

  /** Checks the settings first, so that a bad one leaves the database untouched. */
  static Connection connect(Driver driver, String url, Properties info) throws SQLException {
    Origin origin = Origin.of(driver, url, info);
    Settings settings = settingsFor(origin);
    Connection raw = driver.connect(url, forDriver(info));
    if (raw == null) {
      throw new SQLException(driver.getClass().getName() + " does not accept this URL", "08001");
    }
    return isExempt(raw) ? raw : guard(raw, origin, settings);
  }

  public static Connection wrap(Connection raw, Driver driver, String url, Properties info)
      throws SQLException {
    return isExempt(raw) ? raw : wrap(raw, Origin.of(driver, url, info));
  }

  public static Connection wrap(
      Connection raw,
      DataSource source,
      @Nullable String user,
      @Nullable String password,
      Properties overrides)
      throws SQLException {
    return isExempt(raw) ? raw : wrap(raw, Origin.of(source, raw, user, password, overrides));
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
    Origin origin = Origin.of(source, null, user, password, new Properties());
    Settings settings = settingsFor(origin);
    return GuardedPooledConnection.wrap(
        raw, handle -> open(handle, origin, settings), ENGINES.branches);
  }

  private static boolean isExempt(@Nullable Connection raw) {
    return raw == null || raw instanceof GuardedConnection || Origin.isOwnConnect();
  }

  private static Connection wrap(Connection raw, Origin origin) throws SQLException {
    Settings settings;
    try {
      settings = settingsFor(origin);
    } catch (SQLException e) {
      raw.close();
      throw e;
    }
    return guard(raw, origin, settings);
  }

  private static Connection guard(Connection raw, Origin origin, Settings settings) {
    try {
      return GuardedConnection.wrap(raw, open(raw, origin, settings));
    } catch (RuntimeException | LinkageError e) {
      Log.error("a connection could not be wrapped", e);
      unwatched("a connection of " + raw.getClass().getName() + " could not be wrapped");
      return raw;
    }
  }

  private static Session open(Connection raw, Origin origin, Settings settings) {
    Login login =
        LOGINS.compute(
            origin.key,
            (key, known) ->
                known != null && !known.isRetired()
                    ? known
                    : new Login(origin.url, settings, origin, origin.loader));
    login.connectWith(origin);
    Session session = ENGINES.open(login, raw);
    if (origin.runsScript) {
      session.ranScript();
    }
    return session;
  }

  private static Settings settingsFor(Origin origin) throws SQLException {
    Login known = LOGINS.get(origin.key);
    return known != null && !known.isRetired() ? known.settings : load(origin.overrides);
  }

  private static Settings load(Properties overrides) throws SQLException {
    try {
      return Settings.load(settingsFile, overrides);
    } catch (SettingsException e) {
      throw new SQLNonTransientConnectionException(e.getMessage(), "08001", e);
    }
  }

  /** Some route to a database cannot be watched, so from now on no guard answers. */
  public static void unwatched(String reason) {
    if (UNWATCHED.add(reason)) {
      ENGINES.addBlindSpot(reason + ", so writes could go unseen");
    }
  }

  static void shutdown() {
    ENGINES.shutdown();
    LOGINS.clear();
  }
}
