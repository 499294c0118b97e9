package io.bloomgate.demo;

import java.util.ArrayDeque;
import java.util.Deque;

/** Undoes what the demo set up, last first, when it ends or is stopped with Ctrl-C. */
final class Cleanup implements AutoCloseable {
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private boolean hooked;
  private volatile boolean jvmEnding;

  synchronized <T extends AutoCloseable> T add(T resource) {
    resources.push(resource);
    if (jvmEnding) {
      close();
    } else if (!hooked) {
      hooked = true;
      Runtime.getRuntime().addShutdownHook(new Thread(this::onJvmEnd, "demo-cleanup"));
    }
    return resource;
  }

  /** Whether failures are only the echo of resources being closed under the run. */
  boolean isJvmEnding() {
    return jvmEnding;
  }

  private void onJvmEnd() {
    jvmEnding = true;
    close();
  }

  @Override
  public synchronized void close() {
    while (!resources.isEmpty()) {
      AutoCloseable resource = resources.pop();
      try {
        resource.close();
      } catch (Exception e) {
        System.err.println("Could not remove " + resource + ": " + e.getMessage());
      }
    }
  }
}
