package io.bloomgate.database;

import static java.util.Objects.requireNonNull;

import io.bloomgate.guard.Guard;
import io.bloomgate.guard.GuardBean;
import io.bloomgate.guard.Status;
import io.bloomgate.route.CurrentSchema;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The MBeans of one database's guards. An operator watches a URL and not a server, so at a failover
 * each MBean goes to the new server's guard, with its name, its counters and its mode.
 */
public final class GuardBeans {
  private final CurrentSchema schema;
  private final Measurements measurements;
  private final Map<Guard, GuardBean> beans = new ConcurrentHashMap<>();

  public GuardBeans(CurrentSchema schema, Measurements measurements) {
    this.schema = schema;
    this.measurements = measurements;
  }

  public boolean shows(Guard guard) {
    return beans.containsKey(guard);
  }

  public void registerMissing() {
    for (Guard guard : schema.guards()) {
      if (!shows(guard)) {
        show(guard, GuardBean.register(guard));
      }
    }
  }

  private void show(Guard guard, GuardBean bean) {
    beans.put(guard, bean);
    bean.stateChanged(guard.status());
    measurements.watch(guard);
  }

  public void stateChanged(Guard guard, Status status) {
    GuardBean bean = beans.get(guard);
    if (bean != null) {
      bean.stateChanged(status);
    }
  }

  public void handOver(GuardBeans successor) {
    for (Guard heir : successor.schema.guards()) {
      for (Guard guard : new ArrayList<>(beans.keySet())) {
        // A guard that is shown under another URL keeps that name.
        if (guard.settings.name().equalsIgnoreCase(heir.settings.name())
            && guard.namespace.equals(heir.namespace)
            && (guard.database.equals(heir.database) || !successor.shows(heir))) {
          GuardBean bean = requireNonNull(beans.remove(guard));
          measurements.unwatch(guard);
          successor.unregister(heir);
          bean.follow(heir);
          successor.show(heir, bean);
        }
      }
    }
  }

  public void unregister(Guard guard) {
    GuardBean bean = beans.remove(guard);
    if (bean != null) {
      measurements.unwatch(guard);
      bean.unregister();
    }
  }
}
