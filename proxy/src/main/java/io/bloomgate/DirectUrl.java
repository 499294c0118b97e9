package io.bloomgate;

import io.bloomgate.dialect.OwnConnectionException;
import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The {@code direct-url} setting, with the application's own options wherever it gives none. */
final class DirectUrl {
  /** Without its options: pgjdbc logs a URL that it cannot parse, password and all. */
  final String url;

  final Properties properties;

  DirectUrl(String direct, String applicationUrl, Properties info) {
    url = direct.replaceFirst("(?s)\\?.*", "");
    properties = new Properties();
    properties.putAll(info);
    addOptions(applicationUrl);
    addOptions(direct);
  }

  private void addOptions(String from) {
    for (String option : from.replaceFirst("^[^?]*\\??", "").split("&", -1)) {
      String[] parts = option.split("=", 2);
      if (!option.isEmpty()) {
        properties.setProperty(parts[0], parts.length == 1 ? "" : decoded(parts[1]));
      }
    }
  }

  private static String decoded(String value) {
    try {
      return URLDecoder.decode(value, "UTF-8");
    } catch (UnsupportedEncodingException | IllegalArgumentException e) {
      return value; // MariaDB's driver takes a percent sign as it stands.
    }
  }

  Driver driver(@Nullable Driver ofApplication) throws SQLException {
    try {
      return ofApplication != null && ofApplication.acceptsURL(url)
          ? ofApplication
          : InnerDrivers.find(url);
    } catch (SQLException e) {
      throw new OwnConnectionException(
          "no driver accepts direct-url; write it as jdbc:KIND://host:port/database");
    }
  }
}
