package io.bloomgate.runtime;

import java.sql.SQLException;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bloomgate's log: SLF4J, unless the lines are sent elsewhere. */
public final class Log {
  private static volatile @Nullable Consumer<String> sink;

  private Log() {}

  /** Sends whole lines, with time and level, to {@code lines} instead of SLF4J. */
  public static void sendTo(@Nullable Consumer<String> lines) {
    sink = lines;
  }

  public static void info(String message) {
    if (!sent("INFO", message)) {
      Slf4j.LOGGER.info("{}", message);
    }
  }

  public static void warn(String message) {
    if (!sent("WARN", message)) {
      Slf4j.LOGGER.warn("{}", message);
    }
  }

  public static void error(String message, @Nullable Throwable cause) {
    String line = message;
    if (cause != null) {
      StackTraceElement[] frames = cause.getStackTrace();
      line += " (" + describe(cause) + (frames.length > 0 ? " at " + frames[0] : "") + ")";
    }
    if (!sent("ERROR", line)) {
      Slf4j.LOGGER.error("{}", line);
    }
  }

  /** Names a failure without its message, in which drivers quote keys, URLs and passwords. */
  public static String describe(Throwable failure) {
    String name = failure.getClass().getSimpleName();
    if (!(failure instanceof SQLException)) {
      return name;
    }
    SQLException sql = (SQLException) failure;
    return name
        + ", SQLState "
        + sql.getSQLState()
        + (sql.getErrorCode() == 0 ? "" : ", error " + sql.getErrorCode());
  }

  private static boolean sent(String level, String message) {
    Consumer<String> lines = sink;
    if (lines == null) {
      return false;
    }
    lines.accept(Instant.now() + " bloomgate " + level + " " + message.replaceAll("[\r\n]+", " "));
    return true;
  }

  /** Keeps SLF4J, and its complaint about a missing binding, unloaded until it is needed. */
  private static final class Slf4j {
    static final Logger LOGGER = LoggerFactory.getLogger("io.bloomgate");
  }
}
