package io.bloomgate.writers.feed;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;

/** The columns and filters that a stream serves. They outlive any one stream. */
public final class Followers {
  private final CopyOnWriteArrayList<Follower> all = new CopyOnWriteArrayList<>();
  private final Runnable onRedefinition;

  /** Random, because a server drops any other reader of its binary log that has the same id. */
  public final int readerId = ThreadLocalRandom.current().nextInt(1 << 30, Integer.MAX_VALUE);

  private volatile List<FedFilter> filters = Collections.emptyList();

  public Followers(Runnable onRedefinition) {
    this.onRedefinition = onRedefinition;
  }

  public void add(Follower follower) {
    all.addIfAbsent(follower);
  }

  public List<Follower> all() {
    return all;
  }

  /** The filters that are being fed now, as a list that never changes. */
  public List<FedFilter> filters() {
    return filters;
  }

  public synchronized void attach(FedFilter filter) {
    List<FedFilter> more = new ArrayList<>(filters);
    more.add(filter);
    filters = more;
  }

  public void detach(FedFilter filter) {
    detachIf(filter::equals);
  }

  public void detachAll(Follower follower) {
    detachIf(filter -> filter.follower == follower);
  }

  private synchronized void detachIf(Predicate<FedFilter> unwanted) {
    List<FedFilter> fewer = new ArrayList<>(filters);
    fewer.removeIf(unwanted);
    filters = fewer;
  }

  /** Everything committed before this time is in the filters. */
  public void proven(long sentAt) {
    all.forEach(follower -> follower.proven(sentAt));
  }

  /** Some table has changed, so a reply that was learned from it may show the wrong columns. */
  public void redefined() {
    onRedefinition.run();
  }
}
