package io.bloomgate.coherence.feed;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** The columns and filters that a stream serves. They outlive any one stream. */
final class Followers {
  private final CopyOnWriteArrayList<Follower> all = new CopyOnWriteArrayList<>();
  private final Runnable onRedefinition;
  private volatile List<Tap> taps = Collections.emptyList();

  Followers(Runnable onRedefinition) {
    this.onRedefinition = onRedefinition;
  }

  void add(Follower follower) {
    all.addIfAbsent(follower);
  }

  List<Follower> all() {
    return all;
  }

  /** The taps of this moment; the list never changes. */
  List<Tap> taps() {
    return taps;
  }

  synchronized void attach(Tap tap) {
    List<Tap> more = new ArrayList<>(taps);
    more.add(tap);
    taps = more;
  }

  synchronized void detach(Predicate<Tap> unwanted) {
    List<Tap> fewer = new ArrayList<>(taps);
    fewer.removeIf(unwanted);
    taps = fewer;
  }

  /** Everything committed before this time is in the filters. */
  void proven(long sentAt) {
    all.forEach(follower -> follower.proven(sentAt));
  }

  /** Some table has changed, so a reply that was learned from it may show the wrong columns. */
  void redefined() {
    onRedefinition.run();
  }
}
