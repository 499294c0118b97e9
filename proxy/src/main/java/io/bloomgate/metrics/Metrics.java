package io.bloomgate.metrics;

import com.codahale.metrics.MetricRegistry;

/** Holds the one registry that applications attach their reporters to. */
public final class Metrics {
  private static final MetricRegistry REGISTRY = new MetricRegistry();

  private Metrics() {}

  /** Returns the registry. A recorder's timers are in it for as long as the recorder is open. */
  public static MetricRegistry registry() {
    return REGISTRY;
  }
}
