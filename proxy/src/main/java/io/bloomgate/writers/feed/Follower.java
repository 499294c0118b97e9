package io.bloomgate.writers.feed;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.catalog.Column;
import io.bloomgate.guard.Trust;
import io.bloomgate.guard.WriteListener;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows one guard's table in the change log: its term, and until when it may answer. */
public abstract class Follower implements Trust, WriteListener {
  /** The term before the first real one. It lets a build find the column, but not make a filter. */
  private static final long PROVISIONAL = -1;

  private static final long RECHECK = SECONDS.toNanos(1);
  private static final long USUAL_JOIN = SECONDS.toNanos(5);
  private static final int MAX_WAITING = 1024;
  private static final String JOINING =
      "the change log is being joined, which on PostgreSQL waits for every transaction that has"
          + " written; end those that have been left open";

  private final Runnable probeSoon;
  private final Consumer<Follower> detachFilters;
  private final long maxLag;
  private final Runnable onChange;
  private final long seatedAt = System.nanoTime();
  private final Queue<Map.Entry<Long, Runnable>> waiting = new ArrayDeque<>();

  private volatile long term = PROVISIONAL;
  private volatile long freshUntil = seatedAt;
  private volatile @Nullable Column column;
  private volatile @Nullable String refusal;
  private volatile String definition = "";
  private volatile boolean off;
  private String whyEnded = JOINING;
  private long ends;
  private long refusedAt;
  private long provenAt = seatedAt;
  private int openOpaque;
  private long opaqueEndedAt = seatedAt;

  public Follower(
      long maxLag, Runnable probeSoon, Consumer<Follower> detachFilters, Runnable onChange) {
    this.probeSoon = probeSoon;
    this.detachFilters = detachFilters;
    this.maxLag = maxLag;
    this.onChange = onChange;
  }

  @Override
  public long term() {
    return term;
  }

  @Override
  public boolean isCaughtUp() {
    return System.nanoTime() - freshUntil < 0;
  }

  @Override
  public synchronized String doubt() {
    if (term == 0) {
      return whyEnded;
    }
    return openOpaque > 0 || provenAt - opaqueEndedAt < 0
        ? "a write whose keys Bloomgate cannot read has not yet come through the change log;"
            + " answers resume just after its transaction ends"
        : "the change log is more than max-lag behind; answers resume when it has caught up, and a"
            + " longer max-lag makes this rarer";
  }

  @Override
  public synchronized boolean isJoining() {
    return whyEnded.equals(JOINING) && System.nanoTime() - seatedAt < USUAL_JOIN;
  }

  @Override
  public @Nullable String refusal() {
    return refusal;
  }

  @Override
  public boolean seesEveryWrite() {
    return true;
  }

  @Override
  public synchronized double lagMillis() {
    return off ? 0 : (System.nanoTime() - provenAt) / 1e6;
  }

  @Override
  public void setOff(boolean off) {
    this.off = off;
  }

  public boolean isOff() {
    return off;
  }

  @Override
  public synchronized void opaqueWriteBegins() {
    openOpaque++;
    freshUntil = seatedAt;
  }

  @Override
  public void opaqueWriteEnded() {
    synchronized (this) {
      openOpaque--;
      opaqueEndedAt = System.nanoTime();
    }
    probeSoon.run();
  }

  @Override
  public void whenCaughtUp(Runnable action) {
    synchronized (this) {
      if (waiting.size() < MAX_WAITING) {
        waiting.add(new SimpleImmutableEntry<>(System.nanoTime(), action));
      }
    }
    probeSoon.run();
  }

  public void proven(long sentAt) {
    List<Runnable> due = new ArrayList<>();
    synchronized (this) {
      provenAt = sentAt - provenAt > 0 ? sentAt : provenAt;
      if (openOpaque == 0 && provenAt - opaqueEndedAt > 0) {
        freshUntil = provenAt + maxLag;
      }
      while (!waiting.isEmpty() && provenAt - waiting.element().getKey() > 0) {
        due.add(waiting.remove().getValue());
      }
    }
    due.forEach(Runnable::run);
  }

  /** Names the watched table. The column's other details may date from an earlier term. */
  public Column column() {
    return requireNonNull(column);
  }

  /** How the log described the table when the term began. */
  public String definition() {
    return definition;
  }

  public synchronized boolean awaitsTerm() {
    return term == 0 && !off && (refusal == null || System.nanoTime() - refusedAt > RECHECK);
  }

  /** Counts the calls of {@link #endTerm}, those between terms included. */
  public synchronized long ends() {
    return ends;
  }

  /** Does nothing if there has been a cause to end a term since {@link #ends} gave that count. */
  public void beginTerm(long endsBefore, String tableDefinition) {
    synchronized (this) {
      if (ends != endsBefore) {
        return;
      }
      definition = tableDefinition;
      term = ends;
    }
    onChange.run();
  }

  public void endTerm(String reason) {
    synchronized (this) {
      ends++;
      term = 0;
      whyEnded = reason;
      waiting.clear();
      // Detach the filters, or they would decode the next term's rows by this term's columns.
      detachFilters.accept(this);
    }
    probeSoon.run();
    onChange.run();
  }

  /** Null lifts the refusal. */
  public void refuse(@Nullable String reason) {
    boolean changed;
    synchronized (this) {
      changed = !Objects.equals(refusal, reason);
      refusal = reason;
      refusedAt = System.nanoTime();
      whyEnded = changed && reason == null ? JOINING : whyEnded;
    }
    if (changed) {
      onChange.run();
    }
  }

  /** Follows this column's table from now on. Returns false if it did so already. */
  public boolean turnTo(Column wanted) {
    Column known = column;
    if (known != null && known.schema.equals(wanted.schema) && known.table.equals(wanted.table)) {
      return false;
    }
    column = wanted;
    endTerm(JOINING);
    return true;
  }
}
