package io.bloomgate.guard;

import java.util.LinkedHashMap;
import java.util.Map;

/** The time that a guard has spent in each state. */
final class StateTimes {
  private final Map<String, Double> seconds = new LinkedHashMap<>();
  private Status.State state = Status.State.BUILDING;
  private long since = System.nanoTime();

  StateTimes() {
    for (Status.State each : Status.State.values()) {
      seconds.put(each.name(), 0.0);
    }
  }

  synchronized void enter(Status.State next) {
    long now = System.nanoTime();
    seconds.merge(state.name(), (now - since) / 1e9, Double::sum);
    since = now;
    state = next;
  }

  synchronized Map<String, Double> seconds() {
    enter(state);
    return new LinkedHashMap<>(seconds);
  }
}
