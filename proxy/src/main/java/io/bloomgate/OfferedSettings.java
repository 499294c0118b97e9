package io.bloomgate;

import java.util.Properties;

/**
 * The settings of the connect that is running on this thread. Under the agent a connection is
 * wrapped deep inside that call, below any data source or wrapping driver that was given them.
 */
final class OfferedSettings {
  private static final ThreadLocal<Properties> current = new ThreadLocal<>();

  private OfferedSettings() {}

  /** The settings apply until the result is run. */
  static Runnable offer(Properties settings) {
    Properties before = current.get();
    current.set(with(settings));
    return before == null ? current::remove : () -> current.set(before);
  }

  /** The settings on offer, overridden by these. */
  static Properties with(Properties settings) {
    Properties all = new Properties();
    Properties offered = current.get();
    if (offered == null) {
      current.remove();
    } else {
      all.putAll(offered);
    }
    all.putAll(settings);
    return all;
  }
}
