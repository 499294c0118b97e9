package io.bloomgate;

import com.codahale.metrics.MetricRegistry;
import java.util.Properties;
import javax.sql.DataSource;

/** Bloomgate for applications that set it up in code. */
public final class Bloomgate {
  private Bloomgate() {}

  /**
   * Returns a data source whose connections are guarded.
   *
   * @param source an unpooled source; put the pool on top of the result
   * @param settings keys with or without the {@code bloomgate.} prefix, which override the settings
   *     file and system properties. A bad one is reported by {@code getConnection}.
   */
  public static DataSource wrap(DataSource source, Properties settings) {
    return new GuardedDataSource(source, settings);
  }

  /** The counters and gauges of every guard, and the timers of a recording. */
  public static MetricRegistry metrics() {
    return Gateway.metrics();
  }

  /**
   * Stops every thread, connection and MBean of Bloomgate. Open connections keep working and answer
   * nothing; a connection opened afterwards starts afresh. Under the agent this stops the agent's
   * guards, for the whole JVM.
   */
  public static void shutdown() {
    Gateway.shutdown();
  }
}
