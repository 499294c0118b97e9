package io.bloomgate.database;

import io.bloomgate.guard.Guard;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ways in which any database of this JVM may be written unseen just now. */
public final class BlindSpots {
  private final List<String> reasons = new CopyOnWriteArrayList<>();
  private final Supplier<Stream<Guard>> guards;
  private final Runnable retryBuilds;

  public BlindSpots(Supplier<Stream<Guard>> guards, Runnable retryBuilds) {
    this.guards = guards;
    this.retryBuilds = retryBuilds;
  }

  /** No guard answers until the result is run. */
  public Runnable add(String reason) {
    reasons.add(reason);
    guards.get().forEach(guard -> guard.invalidate(reason));
    List<Runnable> resumptions =
        guards
            .get()
            .filter(guard -> guard.listener().isShared())
            .map(guard -> guard.suspend(reason))
            .collect(Collectors.toList());
    return () -> {
      resumptions.forEach(Runnable::run);
      // A build that began before the blind spot did must not be published after it.
      guards.get().forEach(guard -> guard.invalidate(reason));
      reasons.remove(reason);
      retryBuilds.run();
    };
  }

  public @Nullable String first() {
    return reasons.stream().findFirst().orElse(null);
  }
}
