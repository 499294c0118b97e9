package io.bloomgate.database;

import io.bloomgate.config.Settings;
import io.bloomgate.runtime.Loaders;
import org.jspecify.annotations.Nullable;

/**
 * One way in which the application connects: a URL, an account and Bloomgate's settings for it.
 * Over time it may lead to several servers, and has a {@link Login} on each.
 */
public final class Endpoint {

  public final String url;
  public final Settings settings;

  /** Where Bloomgate's own connections go, if not to {@link #url}. */
  final @Nullable String directUrl;

  /** The class of the driver or data source, which the source keeps alive. */
  public final Class<?> sourceType;

  /** Whether it is the application's own data source, which may set a schema or pick a database. */
  public final boolean varies;

  public final Credentials credentials;

  /** The identity of the server that the URL led to last. */
  public volatile String latestServer = "";

  /** Whether its login on that server has been retired. */
  public volatile boolean retired;

  private final boolean hadClassFile;

  public Endpoint(
      String url, Settings settings, ConnectionSource source, Class<?> sourceType, boolean varies) {
    this.url = url;
    this.settings = settings;
    String direct = settings.directUrl();
    // The setting is for the whole process, which may also use another kind of database.
    directUrl =
        direct != null
                && (url.isEmpty()
                    || url.contains(direct.replaceFirst("(?s)^jdbc(:[^:]*:).*", "$1")))
            ? direct
            : null;
    this.sourceType = sourceType;
    this.varies = varies;
    credentials = new Credentials(source);
    hadClassFile = isDisposable() && hasClassFile();
  }

  /** Whether it is no longer in use, so that references to it should be dropped. */
  public boolean isRetired() {
    return retired;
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
      // Ask Tomcat's loader for its state. Asking a stopped one for a file would log a stack trace.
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
