package io.bloomgate.database;

import io.bloomgate.config.Settings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One way in which the application connects: a URL, an account and Bloomgate's settings for it.
 * Over time it may lead to several servers, and has a {@link Login} on each.
 */
public final class Endpoint {
  /** Opens a connection as the application last did, with its credentials of that moment. */
  @FunctionalInterface
  public interface Source {
    /**
     * Opens the connection.
     *
     * @param changes driver properties that must apply
     * @param limits timeouts, which apply only if the source takes driver properties
     */
    Connection open(Map<String, String> changes, Map<String, String> limits) throws SQLException;
  }

  public final String url;
  public final Settings settings;

  /** The class of the driver or data source, which the source keeps alive. */
  public final Class<?> sourceType;

  /** Whether it is the application's own data source, which may set a schema or pick a database. */
  public final boolean varies;

  public final Credentials credentials;

  /** The login on the server that the URL led to last. */
  public volatile @Nullable Login current;

  private final boolean hadClassFile;

  public Endpoint(
      String url, Settings settings, Source source, Class<?> sourceType, boolean varies) {
    this.url = url;
    this.settings = settings;
    this.sourceType = sourceType;
    this.varies = varies;
    credentials = new Credentials(source);
    hadClassFile = isDisposable() && hasClassFile();
  }

  /** The application has just connected through this source, so its password is good. */
  public void connectedBy(Source latest) {
    Login login = current;
    if (credentials.replace(latest) && login != null) {
      // At once, because the password may be a token that expires within minutes.
      login.engine.retryBuilds();
    }
  }

  /**
   * Closes Bloomgate's own connections if they may be why the application's was refused. Returns
   * whether the application should try again.
   */
  public boolean giveWay(SQLException refusal) {
    Login login = current;
    return login != null && login.engine.own.giveWay(refusal);
  }

  /** Whether it is no longer in use, and should be let go of. */
  public boolean isRetired() {
    Login login = current;
    return login != null && login.isRetired();
  }

  /** Whether holding on to the driver could keep a class loader from being collected. */
  public boolean isDisposable() {
    return !Loaders.outlivesUs(sourceType.getClassLoader());
  }

  /** Whether the driver came with a web application, and its class loader has been stopped. */
  public boolean isUndeployed() {
    ClassLoader loader = sourceType.getClassLoader();
    if (loader == null || !isDisposable()) {
      return false;
    }
    try {
      // Tomcat's loader tells, and would log a stack trace if it were asked for a file.
      String state = String.valueOf(loader.getClass().getMethod("getStateName").invoke(loader));
      return state.startsWith("STOPPED") || state.startsWith("DESTROY");
    } catch (ReflectiveOperationException | RuntimeException e) {
      return hadClassFile && !hasClassFile();
    }
  }

  private boolean hasClassFile() {
    try {
      return sourceType.getResource("/" + sourceType.getName().replace('.', '/') + ".class")
          != null;
    } catch (RuntimeException closed) {
      return false;
    }
  }
}
