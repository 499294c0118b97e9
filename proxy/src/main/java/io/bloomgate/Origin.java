package io.bloomgate;

import io.bloomgate.database.ConnectionSource;
import io.bloomgate.vendor.Vendor;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.sql.CommonDataSource;
import javax.sql.ConnectionPoolDataSource;
import javax.sql.DataSource;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** Where a connection came from, and so how Bloomgate can open one like it for itself. */
final class Origin implements ConnectionSource {
  private static final ThreadLocal<Boolean> OWN_CONNECT = new ThreadLocal<>();

  private static final Pattern SECRET = Pattern.compile("(?i)password|token");
  private static final Pattern SECRET_IN_URL = Pattern.compile("(?i)(?<=password=|token=)[^&;)]*");

  /** Equal for connections that may share their settings and what is known of their database. */
  final List<Object> key;

  final String url;
  final Properties overrides;
  final Class<?> sourceType;

  /** Whether connecting runs a script, as H2's {@code INIT} does. */
  final boolean runsScript;

  /** Why its connections cannot be wrapped, or null. */
  final @Nullable String unwatchable;

  /** Whether it is the application's own source, which may set a schema or choose a database. */
  final boolean varies;

  private final ConnectionSource opener;
  private final Function<String, ConnectionSource> openerAt;

  private Origin(
      Object source,
      String url,
      Properties info,
      Properties overrides,
      ConnectionSource opener,
      Function<String, ConnectionSource> openerAt) {
    this.url = url;
    this.overrides = OfferedSettings.with(overrides);
    this.opener = opener;
    this.openerAt = openerAt;
    sourceType = source.getClass();
    varies =
        !(source instanceof Driver)
            && Vendors.ALL.stream()
                .noneMatch(vendor -> vendor.isDriverClass(source.getClass().getName()));
    runsScript = Vendors.ALL.stream().anyMatch(vendor -> vendor.runsScript(url, info));
    unwatchable = Vendors.first(vendor -> vendor.whyUnwatchable(source, url, info));
    // Tokens rotate with every connect, and must not make each a new login.
    Properties lasting = copy(info, name -> !SECRET.matcher(name).find());
    key =
        Arrays.asList(
            varies ? source : kindOf(source), withoutSecrets(url), lasting, this.overrides);
  }

  /**
   * What tells a driver or a vendor's data source from others with its URL. Some applications make
   * a data source for each connection, and if each were a new login, no reply would be learned in
   * time to be used.
   */
  private static Object kindOf(Object source) {
    Class<?> type = source.getClass();
    if (source instanceof Driver) {
      return type;
    }
    if (urlOf(source) == null) {
      return source;
    }
    try {
      List<@Nullable Object> kind = new ArrayList<>(Collections.singleton(type));
      for (Vendor vendor : Vendors.ALL) {
        kind.add(vendor.settingsOutsideUrl(source));
      }
      return kind;
    } catch (ReflectiveOperationException | RuntimeException e) {
      return source;
    }
  }

  /** The hosts and ports, without the database and the options. */
  static String serverOf(String url) {
    return url.replaceFirst("(?s)^.*?//([^/?;]*).*", "$1");
  }

  private static String withoutSecrets(String url) {
    return SECRET_IN_URL.matcher(url).replaceAll("");
  }

  /** The URL that a data source tells, if it does. */
  static @Nullable String urlOf(Object source) {
    return property(source, "getURL", "getUrl");
  }

  static Origin of(Driver driver, String url, Properties info) {
    Properties forDriver = copy(info, name -> !isSetting(name));
    return new Origin(
        driver,
        url,
        forDriver,
        copy(info, Origin::isSetting),
        via(driver, url, forDriver),
        other -> via(new DirectUrl(other, url, forDriver), driver));
  }

  private static ConnectionSource via(DirectUrl direct, @Nullable Driver ofApplication) {
    return (changes, limits) ->
        via(direct.driver(ofApplication), direct.url, direct.properties).open(changes, limits);
  }

  private static ConnectionSource via(Driver driver, String url, Properties info) {
    return (changes, limits) -> {
      // A driver that wraps another may refuse a property that it does not know.
      boolean known =
          Vendors.ALL.stream()
              .anyMatch(vendor -> vendor.isDriverClass(driver.getClass().getName()));
      Map<String, String> all = new HashMap<>(known ? limits : Collections.emptyMap());
      all.putAll(changes);
      Properties changed = copy(info, name -> true);
      changed.putAll(all);
      Connection own = driver.connect(Vendors.forOwnUse(without(all, url), changed), changed);
      if (own == null) {
        throw new SQLException("The driver no longer accepts its URL", "08001");
      }
      return own;
    };
  }

  /** Most drivers let the URL win over a property. */
  private static String without(Map<String, String> changes, String url) {
    String rest = url;
    for (String name : changes.keySet()) {
      rest =
          rest.replaceAll(
              "(?i)(?<=[?&;])"
                  + Pattern.quote(name)
                  + (rest.contains("?") ? "=[^&]*&?" : "=[^;]*;?"),
              "");
    }
    return changes.containsKey("database") ? rest.replaceFirst("(//[^/?]*/)[^?]*", "$1") : rest;
  }

  /**
   * @param raw a connection of the source, asked for its URL only if the source does not tell
   */
  static Origin of(
      CommonDataSource source,
      @Nullable Connection raw,
      @Nullable String user,
      @Nullable String password)
      throws SQLException {
    String declared = urlOf(source);
    String url = declared != null || raw == null ? declared : raw.getMetaData().getURL();
    Properties info = new Properties();
    putIfKnown(info, "user", user != null ? user : property(source, "getUser", "getUsername"));
    putIfKnown(info, "password", user != null ? password : property(source, "getPassword"));
    ConnectionSource opener =
        (changes, limits) -> {
          Properties all = copy(info, name -> true);
          String driver =
              declared == null
                  ? null
                  : Vendors.first(
                      vendor -> vendor.driverInPlaceOf(source, declared, all, !changes.isEmpty()));
          if (declared != null && driver != null) {
            return via(driverOf(source, driver, declared), declared, all).open(changes, limits);
          }
          String other = changes.get("user");
          return other == null
              ? connect(source, user, password)
              : connect(
                  source, other, changes.getOrDefault("password", info.getProperty("password")));
        };

    return new Origin(
        source,
        url == null ? "" : url,
        info,
        new Properties(),
        opener,
        other -> via(new DirectUrl(other, url == null ? "" : url, info), null));
  }

  private static Driver driverOf(CommonDataSource source, String type, String url)
      throws SQLException {
    try {
      return Class.forName(type, true, source.getClass().getClassLoader())
          .asSubclass(Driver.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      return InnerDrivers.find(url);
    }
  }

  private static Connection connect(
      CommonDataSource source, @Nullable String user, @Nullable String password)
      throws SQLException {
    if (source instanceof DataSource) {
      DataSource plain = (DataSource) source;
      return user == null ? plain.getConnection() : plain.getConnection(user, password);
    }
    if (source instanceof XADataSource) {
      XADataSource xa = (XADataSource) source;
      return SingleUse.of(user == null ? xa.getXAConnection() : xa.getXAConnection(user, password));
    }
    ConnectionPoolDataSource pooled = (ConnectionPoolDataSource) source;
    return SingleUse.of(
        user == null ? pooled.getPooledConnection() : pooled.getPooledConnection(user, password));
  }

  @Override
  public Connection open(Map<String, String> changes, Map<String, String> limits)
      throws SQLException {
    return open(opener, changes, limits);
  }

  @Override
  public ConnectionSource at(String other) {
    return (changes, limits) -> open(openerAt.apply(other), changes, limits);
  }

  private Connection open(
      ConnectionSource source, Map<String, String> changes, Map<String, String> limits)
      throws SQLException {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    OWN_CONNECT.set(true);
    // Drivers look there for socket factories and authentication plugins.
    thread.setContextClassLoader(sourceType.getClassLoader());
    try {
      return source.open(changes, limits);
    } finally {
      thread.setContextClassLoader(before);
      OWN_CONNECT.remove();
    }
  }

  /** Whether this thread is opening a connection for Bloomgate, which must not be wrapped. */
  static boolean isOwnConnect() {
    boolean own = OWN_CONNECT.get() != null;
    if (!own) {
      OWN_CONNECT.remove();
    }
    return own;
  }

  static boolean isSetting(String name) {
    return name.regionMatches(true, 0, "bloomgate.", 0, "bloomgate.".length());
  }

  /** Copies defaults and values that are not strings too, as drivers read both. */
  static Properties copy(Properties all, Predicate<String> wanted) {
    Properties copy = new Properties();
    all.stringPropertyNames().forEach(name -> copy.setProperty(name, all.getProperty(name)));
    copy.putAll(all);
    copy.keySet().removeIf(name -> !wanted.test(String.valueOf(name)));
    return copy;
  }

  private static void putIfKnown(Properties info, String name, @Nullable String value) {
    if (value != null) {
      info.setProperty(name, value);
    }
  }

  private static @Nullable String property(Object source, String... getters) {
    for (String getter : getters) {
      try {
        Object value = source.getClass().getMethod(getter).invoke(source);
        if (value instanceof String) {
          return (String) value;
        }
      } catch (ReflectiveOperationException | RuntimeException e) {
        // The method has another name in this source, or does not exist.
      }
    }
    return null;
  }
}
