package io.bloomgate.build;

import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeyList;
import io.bloomgate.guard.KeySink;
import io.bloomgate.guard.ReadBack;
import io.bloomgate.guard.WriteListener;
import io.bloomgate.route.CurrentSchema;
import io.bloomgate.route.GuardedSchema;
import io.bloomgate.route.Route;
import io.bloomgate.sql.Name;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction has written, from its first write until the server confirms its end. No scan
 * can see those rows yet, so a {@link Build} looks here.
 *
 * <p>The routes are kept besides the keys so that a build can judge each statement again by its own
 * schema: it may have run before its table was inspected, or before its guard existed.
 */
public final class PendingWrites {
  /** Past these bounds a build waits for the transaction instead. */
  public static final int MAX_KEYS = 1 << 16;

  private static final int MAX_ROUTES = 256;

  /** What the writes of a transaction need from their database. */
  public interface Owner {
    /** Holds a write back until no peer can still be answering without knowing of this process. */
    void admitWrite();

    /** Anything may have been written. Run the result when its transaction has ended. */
    Runnable suspendOtherDatabases();

    void ended(PendingWrites writes);
  }

  private final CurrentSchema schema;
  private final Owner owner;
  private final List<Route> routes = new ArrayList<>(2);
  private final List<KeyList> held = new ArrayList<>(1);
  private final List<Guard> suspended = new ArrayList<>(0);
  private final List<WriteListener> told = new ArrayList<>(0);
  private final List<Runnable> resumptions = new ArrayList<>(0);
  private final List<Runnable> removals = new ArrayList<>(0);
  private final Map<Guard, List<ReadBack>> readBacks = new HashMap<>(0);
  private int alterations;
  private int sending;
  private boolean incomplete;
  private boolean opaque;

  private boolean redefines;
  private boolean defines;
  private boolean touchesGuards;
  private boolean mayAddKeys;
  private boolean ended;

  public PendingWrites(CurrentSchema schema, Owner owner) {
    this.schema = schema;
    this.owner = owner;
  }

  public synchronized void record(Route route) {
    if (!incomplete && !routes.contains(route)) {
      routes.add(route);
      incomplete = routes.size() == MAX_ROUTES;
    }
  }

  /** Holds the keys, then adds them: {@link Build} relies on that order. */
  public void add(KeyList written) {
    synchronized (this) {
      KeyList list = KeyList.of(written.guard, held);
      incomplete |= list.count + written.count > MAX_KEYS;
      for (int i = 0; i < written.count && !incomplete; i++) {
        list.accept(written.keys[i]);
      }
    }
    written.guard.add(written.keys, written.count);
  }

  public void suspend(Guard guard, String reason) {
    boolean first;
    synchronized (this) {
      first = !suspended.contains(guard);
      if (first) {
        suspended.add(guard);
        told.add(guard.listener());
      }
    }
    if (first) {
      Runnable resume = guard.suspend(reason);
      synchronized (this) {
        resumptions.add(resume);
      }
    }
  }

  /** Anything may have been written, also to a column whose guard is yet to come. */
  public void suspendAll(String reason) {
    boolean first;
    synchronized (this) {
      first = !opaque;
      opaque = true;
    }
    schema.guards().forEach(guard -> suspend(guard, reason));
    if (first) {
      schema
          .get()
          .columns
          .forEach(
              (guard, column) -> {
                if (column != null) {
                  // It may also set the table's generator back.
                  ReadBack restart = new ReadBack(column);
                  restart.updates = ReadBack.GENERATOR;
                  expect(guard, restart);
                }
              });
      Runnable resume = owner.suspendOtherDatabases();
      synchronized (this) {
        resumptions.add(resume);
      }
    }
  }

  /** Tells an operator why the guards stay suspended although the statement has returned. */
  public void connectionBroke() {
    List<Guard> waiting;
    synchronized (this) {
      waiting = new ArrayList<>(suspended);
    }
    for (Guard guard : waiting) {
      guard.waitingFor(
          "the server to end a session whose connection broke during a write; end that session");
    }
  }

  /** The catalog may have changed in any way; it is not read again until this has ended. */
  public void redefine() {
    boolean first;
    synchronized (this) {
      first = !redefines;
      redefines = true;
    }
    if (first) {
      schema.redefinitionBegins();
    }
  }

  /** Some table was created or dropped, which only this transaction may see yet. */
  public synchronized void define() {
    defines = true;
  }

  /** See {@link CurrentSchema#alterationBegins}. */
  public void alter(Collection<Name> rewired) {
    synchronized (this) {
      defines = true;
      alterations++;
    }
    schema.alterationBegins(rewired);
  }

  /**
   * Has the guard expect these rows until the transaction has ended and they have been read back.
   */
  public void expect(Guard guard, ReadBack rows) {
    List<ReadBack> entries;
    synchronized (this) {
      entries = readBacks.computeIfAbsent(guard, key -> new CopyOnWriteArrayList<>());
    }
    ReadBack entry = guard.expect(rows, entries);
    if (!entries.contains(entry)) {
      entries.add(entry);
    }
  }

  /**
   * Whether a statement of this transaction led to an object that DDL is about to change, and may
   * still be running.
   */
  public synchronized boolean mayReach(GuardedSchema rewired) {
    return !ended
        && sending > 0
        && (incomplete
            || routes.stream()
                .anyMatch(route -> route.opaque == null && route.isOpaqueIn(rewired)));
  }

  /** One more or one fewer of its statements is on its way. */
  public synchronized void countSending(int change) {
    sending += change;
  }

  public synchronized boolean hasDefinitions() {
    return defines || redefines;
  }

  public synchronized void touchGuards() {
    touchesGuards = true;
  }

  /** A statement is about to be sent that may give a guarded column a key. */
  public synchronized void expectKeys() {
    touchesGuards = true;
    mayAddKeys = true;
  }

  public synchronized boolean mayAddKeys() {
    return mayAddKeys;
  }

  /**
   * Admits the writes again, since the lease may have lapsed. Returns whether any concern a guard.
   */
  public boolean admitCommit() {
    synchronized (this) {
      if (!touchesGuards) {
        return false;
      }
    }
    owner.admitWrite();
    return true;
  }

  public synchronized void removeOnCommit(Runnable removal) {
    if (removals.size() < MAX_KEYS) {
      removals.add(removal);
    }
  }

  /** The deletes so far may have been undone. */
  public synchronized void keepDeletedKeys() {
    removals.clear();
  }

  /** Adds the held keys to a filter, if given. Returns false if they may not be all. */
  public synchronized boolean carry(Guard guard, GuardedSchema by, @Nullable KeySink into) {
    if (ended) {
      return true;
    }
    // A listener that was installed after the write began has not heard of this transaction.
    int index = suspended.indexOf(guard);
    boolean followed =
        index >= 0 && told.get(index).equals(guard.listener()) && guard.listener().seesEveryWrite();
    if (!followed
        && (index >= 0
            || opaque
            || incomplete
            || !routes.stream().allMatch(r -> r.heldAllKeys(guard, by)))) {
      return false;
    }
    for (KeyList keys : held) {
      if (keys.guard == guard && into != null) {
        into.addAll(keys.keys, keys.count);
      }
    }
    return true;
  }

  public void end(boolean committed) {
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
    }
    owner.ended(this);
    if (committed) {
      removals.forEach(Runnable::run);
    }
    if (redefines) {
      schema.redefinitionEnds();
    } else if (defines) {
      schema.discardAnswers();
    }
    if (alterations > 0) {
      schema.alterationsEnded(alterations);
    }
    resumptions.forEach(Runnable::run);
    readBacks.forEach((guard, entries) -> entries.forEach(guard::readBackDue));
  }
}
