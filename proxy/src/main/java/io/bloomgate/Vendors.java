package io.bloomgate;

import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.database.Connector;
import io.bloomgate.database.Peers;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.vendor.Vendor;
import io.bloomgate.vendor.h2.H2Vendor;
import io.bloomgate.vendor.mysql.MySqlVendor;
import io.bloomgate.vendor.postgres.PostgresVendor;
import io.bloomgate.writers.feed.ChangeLog;
import io.bloomgate.writers.feed.Feed;
import io.bloomgate.writers.redis.RedisPeers;
import io.bloomgate.writers.roster.Rosters;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Internal: the databases that can be guarded. No other class outside their packages names them.
 */
public final class Vendors {
  static final List<Vendor> ALL =
      Arrays.asList(new H2Vendor(), new PostgresVendor(), new MySqlVendor());

  private Vendors() {}

  /** Returns null for a database that can only be measured. */
  public static @Nullable Dialect dialectOf(Connection connection) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    for (Vendor vendor : ALL) {
      Dialect dialect = vendor.dialectOf(about);
      if (dialect != null) {
        return dialect;
      }
    }
    return null;
  }

  public static ChangeLog.@Nullable Source changeLogOf(Dialect dialect) {
    return first(vendor -> vendor.family() == dialect.family() ? vendor.changeLog() : null);
  }

  /** See {@link Vendor#forOwnUse}. */
  public static String forOwnUse(String url, Properties info) {
    String own = url;
    for (Vendor vendor : ALL) {
      own = vendor.forOwnUse(own, info);
    }
    return own;
  }

  /** Chooses, by the {@code writers} setting, how a database's other writers are followed. */
  public static Peers peersOf(
      Dialect dialect,
      String identity,
      String label,
      Connector connector,
      Settings settings,
      Runnable onRedefinition) {
    if (settings.writers() == Writers.REDIS) {
      return RedisPeers.on(dialect, label, connector, settings);
    }
    return settings.writers() == Writers.ANY
        ? Feed.on(changeLogOf(dialect), label, connector, settings, onRedefinition)
        : Rosters.on(dialect.locks(settings.lease()), identity, label, connector, settings.lease());
  }

  /** The first answer that is not null. */
  static <T> @Nullable T first(Function<Vendor, @Nullable T> lookupExecution) {
    return ALL.stream().map(lookupExecution).filter(Objects::nonNull).findFirst().orElse(null);
  }
}
