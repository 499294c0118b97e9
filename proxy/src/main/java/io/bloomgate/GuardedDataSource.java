package io.bloomgate;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Properties;
import java.util.logging.Logger;
import javax.sql.DataSource;

/** What {@link Bloomgate#wrap} returns. */
final class GuardedDataSource implements DataSource {
  private final DataSource source;
  private final Properties settings;

  GuardedDataSource(DataSource source, Properties settings) {
    this.source = requireNonNull(source, "source");
    this.settings = Origin.copy(requireNonNull(settings, "settings"), key -> true);
  }

  @Override
  public Connection getConnection() throws SQLException {
    return Gateway.take(source, null, null, settings);
  }

  @Override
  public Connection getConnection(String user, String password) throws SQLException {
    return Gateway.take(source, user, password, settings);
  }

  @Override
  public PrintWriter getLogWriter() throws SQLException {
    return source.getLogWriter();
  }

  @Override
  public void setLogWriter(PrintWriter out) throws SQLException {
    source.setLogWriter(out);
  }

  @Override
  public int getLoginTimeout() throws SQLException {
    return source.getLoginTimeout();
  }

  @Override
  public void setLoginTimeout(int seconds) throws SQLException {
    source.setLoginTimeout(seconds);
  }

  @Override
  public Logger getParentLogger() throws SQLFeatureNotSupportedException {
    return source.getParentLogger();
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    if (type.isInstance(this)) {
      return type.cast(this);
    }
    return type.isInstance(source) ? type.cast(source) : source.unwrap(type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return type.isInstance(this) || type.isInstance(source) || source.isWrapperFor(type);
  }
}
