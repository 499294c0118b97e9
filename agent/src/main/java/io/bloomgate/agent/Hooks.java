package io.bloomgate.agent;

import io.bloomgate.Gateway;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What rewritten drivers call: once on the way in, and with the result or the failure on the way
 * out.
 *
 * <p>A vendor's entry points call each other and cast the results, so only its outermost call is
 * wrapped. A session that begins outside any such call cannot be wrapped at all.
 *
 * <p>Nothing here throws into the application. But a fault must stop the guards: a key written
 * through a connection that we missed would read as absent.
 */
final class Hooks implements Function<Object[], Function<@Nullable Object, @Nullable Object>> {

  private static final ThreadLocal<Call> innermost = new ThreadLocal<>();

  @Override
  public Function<@Nullable Object, @Nullable Object> apply(Object[] site) {
    String className = (String) site[Call.CLASS];
    try {
      return enter(className, site);
    } catch (RuntimeException | Error e) {
      Gateway.couldNotWrap(className, e);
      return Hooks::unchanged;
    }
  }

  private Function<@Nullable Object, @Nullable Object> enter(String className, Object[] site) {
    Call outer = innermost.get();
    boolean inside = isInside(outer, className);
    if (site[Call.METHOD].equals("<init>")) {
      if (!inside) {
        sessionBeganUnseen(
            className,
            "connect through java.sql.Driver or the driver's unpooled DataSource, with a pool such"
                + " as HikariCP on top");
      } else if (Callers.isWithinAnotherSession(className)) {
        sessionBeganUnseen(className, "do not connect while another connection is opening");
      }
      return Hooks::unchanged;
    }
    if (inside || !Call.isJdbc(site)) {
      return Hooks::unchanged;
    }
    Call call = new Call(site, outer);
    Function<@Nullable Object, @Nullable Object> exit =
        outcome ->
            exit(call, outcome instanceof Throwable ? call.retry((Throwable) outcome) : outcome);
    innermost.set(call);
    return exit;
  }

  /** Whether the same driver is already opening a connection on this thread. */
  private static boolean isInside(@Nullable Call call, String className) {
    return call != null
        && (Vendor.library(call.className).equals(Vendor.library(className))
            || isInside(call.outer, className));
  }

  private static void sessionBeganUnseen(String className, String remedy) {
    Callers callers = new Callers(className);
    if (!callers.isDriverItself()) {
      Gateway.unwatched(
          callers + " opened a " + className + " in a way that cannot be wrapped; " + remedy);
    }
  }

  private @Nullable Object exit(Call call, @Nullable Object opened) {
    Call outer = call.outer;
    if (outer == null) {
      innermost.remove();
    } else {
      innermost.set(outer);
    }
    try {
      if (opened == null) {
        return null;
      }
      Object result = shouldWrap(call, opened) ? wrap(call, opened) : opened;
      if (outer != null
          && (call.wrappedInside || call.vendor != Vendor.OTHER || result != opened)) {
        outer.wrappedInside = true;
      }
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      Gateway.couldNotWrap(call.className, e);
      return opened;
    } finally {
      call.end();
    }
  }

  private boolean shouldWrap(Call call, Object opened) throws SQLException {
    if (call.isInsideDatabase()) {
      return false;
    }
    if (call.vendor != Vendor.OTHER) {
      return !new Callers(call.className).isDriverItself();
    }
    Connection raw = (Connection) opened;
    if (call.wrappedInside || Gateway.isExempt(raw)) {
      return false;
    }
    if (Vendor.hasDialect(raw.getMetaData().getDatabaseProductName())) {
      Gateway.unwatched(
          call.className
              + " reaches a database that may be guarded, but is not a supported driver; use H2's"
              + " own, pgjdbc, MariaDB Connector/J or MySQL Connector/J");
      return false;
    }
    return !new Callers(call.className).isDriverItself();
  }

  private static Object wrap(Call call, Object opened) {
    try {
      return call.wrap(opened);
    } catch (SQLException badSettings) {
      Gateway.unwatched(badSettings.getMessage() + " The application runs unguarded.");
      Failure.atConnect(String.valueOf(badSettings.getMessage()));
      return opened;
    }
  }

  private static @Nullable Object unchanged(@Nullable Object outcome) {
    return outcome instanceof Throwable ? null : outcome;
  }
}
