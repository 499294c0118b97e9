package io.bloomgate;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistryListener;
import com.codahale.metrics.Timer;
import io.bloomgate.metrics.Metrics;
import java.lang.ref.WeakReference;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shows the agent's metrics in the registry of the application's copy. The two have Metrics classes
 * of their own, so a counter crosses as a {@link LongSupplier}, a gauge as a {@link Supplier}, a
 * timer as a few of these, and a removal as null.
 */
final class MetricsMirror extends MetricRegistryListener.Base {
  /** The application's end. */
  static final BiConsumer<String, @Nullable Object> RECEIVER = MetricsMirror::receive;

  private static final int[] PERCENTILES = {50, 95, 99};

  /** Weak, or the agent would keep an undeployed application. */
  private final WeakReference<BiConsumer<String, @Nullable Object>> receiver;

  /** The agent's end. */
  MetricsMirror(BiConsumer<String, @Nullable Object> receiver) {
    this.receiver = new WeakReference<>(receiver);
  }

  private static void receive(String name, @Nullable Object value) {
    Metrics.registry().remove(name);
    if (value instanceof LongSupplier) {
      Metrics.registry()
          .register(
              name,
              new Counter() {
                @Override
                public long getCount() {
                  return ((LongSupplier) value).getAsLong();
                }
              });
    } else if (value != null) {
      Metrics.registry().register(name, (Gauge<?>) ((Supplier<?>) value)::get);
    }
  }

  private void send(String name, @Nullable Object value) {
    BiConsumer<String, @Nullable Object> alive = receiver.get();
    if (alive == null) {
      Metrics.registry().removeListener(this);
    } else {
      alive.accept(name, value);
    }
  }

  @Override
  public void onCounterAdded(String name, Counter counter) {
    send(name, (LongSupplier) counter::getCount);
  }

  @Override
  public void onCounterRemoved(String name) {
    send(name, null);
  }

  @Override
  public void onGaugeAdded(String name, Gauge<?> gauge) {
    send(name, (Supplier<?>) gauge::getValue);
  }

  @Override
  public void onGaugeRemoved(String name) {
    send(name, null);
  }

  @Override
  public void onTimerAdded(String name, Timer timer) {
    send(name + ".count", (LongSupplier) timer::getCount);
    for (int p : PERCENTILES) {
      send(name + ".p" + p, (Supplier<?>) () -> timer.getSnapshot().getValue(p / 100.0));
    }
  }

  @Override
  public void onTimerRemoved(String name) {
    send(name + ".count", null);
    for (int p : PERCENTILES) {
      send(name + ".p" + p, null);
    }
  }
}
