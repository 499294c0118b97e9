package io.bloomgate.metrics;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.codahale.metrics.MetricRegistry;
import com.codahale.metrics.Timer;
import io.bloomgate.runtime.Log;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** The latencies of one statement shape on one database: a timer for each lane and outcome. */
public final class Series {
  private static final int LONGEST_TEXT = 1000;
  static final String OTHER = "(other statements)";

  private static final Lane[] LANES = Lane.values();
  private static final Outcome[] OUTCOMES = Outcome.values();
  private static final int ADDED = LANES.length * OUTCOMES.length;

  private final int id;
  private final String database;
  private final String sql;
  private final @Nullable String column;
  private final @Nullable String guard;
  private final AtomicReferenceArray<Slot> slots = new AtomicReferenceArray<>(ADDED + 1);
  private boolean closed;

  /** The line that advice reads about this statement, or none. */
  private volatile List<Object> note = Collections.emptyList();

  // Touched only by whoever writes the file.
  private boolean declaredInOpenInterval;
  private boolean declared;
  private List<Object> notedInOpenInterval = note;
  private List<Object> noted = note;

  Series(int id, String database, String sql, @Nullable String column, @Nullable String guard) {
    this.id = id;
    this.database = database;
    this.sql = sql;
    this.column = column;
    this.guard = guard;
  }

  /** Records one execution. Thread-safe, and allocates nothing in a steady state. */
  @SuppressWarnings("EnumOrdinal") // An index into this object's own array, never stored.
  public void record(Lane lane, Outcome outcome, long nanos) {
    record(lane.ordinal() * OUTCOMES.length + outcome.ordinal(), nanos);
  }

  public long executions() {
    long count = 0;
    for (int index = 0; index < ADDED; index++) {
      Slot slot = slots.get(index);
      count += slot == null ? 0 : slot.timer.getCount();
    }
    return count;
  }

  /** Records the time that Bloomgate itself added to one write. */
  public void recordAdded(long nanos) {
    record(ADDED, nanos);
  }

  /**
   * Notes the key that a guard for this lookup would have.
   *
   * @param refusal why that guard would not arm, or empty
   */
  public void noteProposal(String key, String refusal) {
    // The series of all other statements has no key in common.
    if (column != null) {
      note = Arrays.asList("proposal", id, key, cut(refusal));
    }
  }

  /** Notes what this write would cost the guards that are proposed, by key. */
  public void noteEffects(Map<String, WriteEffect> effects) {
    List<Object> line = new ArrayList<>(Arrays.asList("effects", id));
    effects.forEach((key, effect) -> line.addAll(Arrays.asList(key, effect)));
    if (!sql.equals(OTHER) && !(effects.isEmpty() && note.isEmpty())) {
      note = line;
    }
  }

  private void record(int index, long nanos) {
    Slot slot = slots.get(index);
    if (slot == null) {
      slot = fill(index);
    }
    slot.timer.update(Math.max(0, nanos), NANOSECONDS);
  }

  private synchronized Slot fill(int index) {
    Slot slot = slots.get(index);
    if (slot == null) {
      boolean busy = index != ADDED && outcomeOf(index) == Outcome.ANSWERED;
      slot = new Slot(timerName(index), new Latencies(busy));
      slots.set(index, slot);
      if (!closed) {
        slot.publish();
      }
    }
    return slot;
  }

  private String timerName(int index) {
    String target = guard != null ? guard : column != null ? column : "writes";
    String kind = index == ADDED ? "added" : laneOf(index) + "." + outcomeOf(index);
    return MetricRegistry.name(
        "bloomgate", database, target, shapeTag(), kind.toLowerCase(Locale.ROOT));
  }

  /** Stands for the statement in a timer's name, and is the same in every process. */
  private String shapeTag() {
    return String.format(Locale.ROOT, "%08x", sql.hashCode());
  }

  void writeTo(Block block) {
    if (!declared) {
      block.line("series", id, shapeTag(), database, column, guard, sql);
      declaredInOpenInterval = true;
    }
    notedInOpenInterval = note;
    if (!notedInOpenInterval.equals(noted)) {
      block.line(notedInOpenInterval.toArray());
    }
    for (int index = 0; index <= ADDED; index++) {
      Slot slot = slots.get(index);
      if (slot == null) {
        continue;
      }
      if (index == ADDED) {
        block.latencies(slot.latencies, "added", id);
      } else {
        block.latencies(slot.latencies, "latency", id, laneOf(index), outcomeOf(index));
      }
    }
  }

  void startInterval() {
    declared = declaredInOpenInterval;
    noted = notedInOpenInterval;
    for (int index = 0; index <= ADDED; index++) {
      Slot slot = slots.get(index);
      if (slot != null) {
        slot.latencies.startInterval();
      }
    }
  }

  /** Takes the timers out of the registry. Recording into a closed series is harmless. */
  synchronized void close() {
    closed = true;
    for (int index = 0; index <= ADDED; index++) {
      Slot slot = slots.get(index);
      if (slot != null) {
        slot.withdraw();
      }
    }
  }

  private static Lane laneOf(int index) {
    return LANES[index / OUTCOMES.length];
  }

  private static Outcome outcomeOf(int index) {
    return OUTCOMES[index % OUTCOMES.length];
  }

  private static final class Slot {
    final String name;
    final Latencies latencies;
    final Timer timer;

    Slot(String name, Latencies latencies) {
      this.name = name;
      this.latencies = latencies;
      this.timer = new Timer(latencies);
    }

    // The registry calls the application's listeners, whose faults must not fail a statement.
    void publish() {
      try {
        Metrics.registry().register(name, timer);
      } catch (RuntimeException e) {
        Log.warn("Could not publish the timer " + name + ": " + Log.describe(e));
      }
    }

    void withdraw() {
      try {
        if (timer.equals(Metrics.registry().getMetrics().get(name))) {
          Metrics.registry().remove(name);
        }
      } catch (RuntimeException e) {
        Log.warn("Could not withdraw the timer " + name + ": " + Log.describe(e));
      }
    }
  }

  static String cut(String text) {
    return text.length() <= LONGEST_TEXT ? text : text.substring(0, LONGEST_TEXT);
  }
}
