package io.bloomgate.demo;

import io.bloomgate.demo.Client.Reply;
import io.bloomgate.demo.Workload.Request;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

/**
 * Sends a workload from one client or many, to each instance of the service in turn.
 *
 * <p>All requests for one email or id come from one client, in order, so the replies do not depend
 * on timing. Many clients keep to a rate that the unguarded service can sustain. Otherwise the
 * guarded one would get far more requests a second, and its figures would be those of a busy
 * processor.
 */
final class Crowd {
  private static final double HEADROOM = 1.5;

  private final List<Client> instances;
  private final int clients;
  private final long nanosBetweenRequests;

  Crowd(List<Client> instances, int clients, Duration latency) {
    this.instances = instances;
    this.clients = clients;
    long lookup = Math.max(latency.toNanos(), Duration.ofMillis(1).toNanos());
    nanosBetweenRequests = clients == 1 ? 0 : (long) (HEADROOM * (double) lookup / clients);
  }

  /** Zero if each request follows the last reply at once. */
  long requestsPerSecond() {
    return nanosBetweenRequests == 0 ? 0 : Math.round(1e9 / (double) nanosBetweenRequests);
  }

  boolean isConcurrent() {
    return clients > 1;
  }

  void checkHealth() throws IOException {
    for (Client instance : instances) {
      instance.checkHealth();
    }
  }

  /**
   * Returns the replies in the workload's order: all, or those up to the first that was not sent.
   */
  List<Reply> send(Workload workload, Duration limit) throws Exception {
    List<Request> requests = workload.requests();
    List<List<Integer>> shares = new ArrayList<>();
    for (int i = 0; i < clients; i++) {
      shares.add(new ArrayList<>());
    }
    for (int i = 0; i < requests.size(); i++) {
      shares.get(Math.floorMod(requests.get(i).subject().hashCode(), clients)).add(i);
    }
    Reply[] replies = new Reply[requests.size()];
    long start = System.nanoTime();
    ExecutorService threads = Executors.newFixedThreadPool(clients);
    try {
      List<Callable<Boolean>> tasks = new ArrayList<>();
      shares.forEach(share -> tasks.add(() -> send(requests, share, replies, start, limit)));
      for (Future<Boolean> task : threads.invokeAll(tasks)) {
        task.get();
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    } finally {
      threads.shutdownNow();
    }
    return Arrays.stream(replies).takeWhile(reply -> reply != null).toList();
  }

  /** Returns false if the time ran out. */
  private boolean send(
      List<Request> requests, List<Integer> share, Reply[] replies, long start, Duration limit)
      throws IOException {
    for (int index : share) {
      long due = start + index * nanosBetweenRequests;
      while (due - System.nanoTime() > 0) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      replies[index] = instances.get(index % instances.size()).send(requests.get(index));
      if (System.nanoTime() - start > limit.toNanos()) {
        return false;
      }
    }
    return true;
  }
}
