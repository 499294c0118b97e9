package io.bloomgate.guard;

import io.bloomgate.build.BuildScheduler;
import io.bloomgate.build.OwnWrites;
import io.bloomgate.catalog.Column;
import io.bloomgate.config.GuardSettings;
import io.bloomgate.config.Mode;
import io.bloomgate.config.Settings;
import io.bloomgate.database.Engine;
import io.bloomgate.database.Login;
import io.bloomgate.database.Peers;
import io.bloomgate.filter.MemoryBudget;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The filter for one column of one database, and whether it may be believed.
 *
 * <p>The invariant: while a generation is {@code current} and its roster term lasts, it holds the
 * key of every row that any statement could find. Writers add a key before they send it. Whatever
 * could break the invariant calls {@link #invalidate} first, which drops the filter and moves
 * {@code version}, so that a build that overlapped it is never published.
 */
public final class Guard {
  /** The filter in use and the one being built, as one value so that no write falls between. */
  private static final class Filters {
    final @Nullable Generation current;
    final @Nullable Generation next;

    Filters(@Nullable Generation current, @Nullable Generation next) {
      this.current = current;
      this.next = next;
    }
  }

  private static final Peers.Seat UNSEATED =
      new Peers.Seat() {
        @Override
        public long term() {
          return 0;
        }

        @Override
        public String doubt() {
          return "the roster has not been joined";
        }

        @Override
        public boolean isJoining() {
          return true;
        }
      };

  public final Engine engine;
  public final GuardSettings settings;
  public final GuardTarget subject;
  public final MemoryBudget budget;
  public final double auditRate;

  public final BuildScheduler builder = new BuildScheduler(this);
  public final StateLogger announcer = new StateLogger(this);

  /** The database that a bare name means on MySQL, where one engine serves the whole server. */
  public final String namespace;

  /** Without a word on who else writes, the filter is only compared with the database. */
  private final boolean writersUnknown;

  private final @Nullable String unsupported;

  /** Its MBean's, which outlive it at a failover. */
  public volatile Counts counts = new Counts();

  private volatile Filters filters = new Filters(null, null);
  private volatile Mode mode;
  private volatile Peers.Seat seat = UNSEATED;
  private volatile Runnable detach = () -> {};
  private final AtomicLong version = new AtomicLong();
  private int openOpaque;
  private boolean mismatched;
  private boolean hinted;
  private Status withoutFilter = new Status(Status.State.BUILDING, "the first build has not ended");

  public Guard(
      Engine engine, GuardSettings settings, GuardTarget subject, String namespace, Login login) {
    Settings all = login.settings;
    this.engine = engine;
    this.settings = settings;
    this.subject = subject;
    this.namespace = namespace;
    budget = engine.engines.budget(all.maxMemory());
    auditRate = all.auditRate();
    mode = all.mode();
    writersUnknown = all.writers() == null && !login.facts().isInProcess();
    if (login.facts().dialect == null) {
      unsupported = "only H2, PostgreSQL, MySQL and MariaDB can be guarded; lookups are measured";
    } else if (!engine.logins.agreesOn(all)) {
      unsupported = "another connection to this database has another value for writers; set one";
    } else {
      unsupported = subject.refusal;
    }
  }

  public boolean isSupported() {
    return unsupported == null;
  }

  public Mode mode() {
    Mode chosen = mode;
    return writersUnknown && chosen != Mode.OFF ? Mode.SHADOW : chosen;
  }

  public void setMode(Mode chosen) {
    synchronized (this) {
      if (mismatched && chosen != Mode.SHADOW) {
        mismatched = false;
        drop(Status.suspended("the filter missed a key and is being rebuilt"));
      }
      mode = chosen;
    }
    changed();
  }

  /** An operator's switch, and the shadow mode after a mismatch, outlive a failover. */
  public void inheritMode(Guard before) {
    boolean hadMismatch;
    synchronized (before) {
      hadMismatch = before.mismatched;
    }
    synchronized (this) {
      mismatched = hadMismatch;
      mode = before.mode;
    }
    changed();
  }

  public @Nullable Generation current() {
    return filters.current;
  }

  public @Nullable Column columnBeingBuilt() {
    Generation next = filters.next;
    return next == null ? null : next.column;
  }

  public boolean trusts(Generation generation) {
    return isComplete(generation) && seat.isCaughtUp();
  }

  public boolean isComplete(Generation generation) {
    return generation.term == term() && generation == filters.current;
  }

  /** As {@link #isComplete}, for a caller that has just read {@link System#nanoTime}. */
  public boolean isCompleteAt(Generation generation, long now) {
    return generation.term == (writersUnknown ? 1 : seat.termAt(now))
        && generation == filters.current;
  }

  public Peers.Seat seat() {
    return seat;
  }

  /** Zero while another process may be writing. */
  public long term() {
    return writersUnknown ? 1 : seat.term();
  }

  public void sit(Peers.Seat newSeat) {
    detach.run();
    seat = newSeat;
    detach = newSeat.attach(new OwnWrites(this));
    synchronized (this) {
      drop(withoutFilter);
    }
    changed();
  }

  public void add(long[] keys, int count) {
    if (count == 0 || seat.record(keys, count)) {
      return;
    }
    Filters both = filters;
    if (both.current != null) {
      both.current.keys.addAll(keys, count);
    }
    if (both.next != null) {
      both.next.keys.addAll(keys, count);
    }
  }

  /** An opaque write is about to be sent. Run the result when its transaction has ended. */
  public Runnable suspend(String reason) {
    Peers.Seat held = seat;
    if (held.seesEveryWrite()) {
      held.opaqueWriteBegins();
      return held::opaqueWriteEnded;
    }
    synchronized (this) {
      openOpaque++;
      drop(keepingCause(reason));
    }
    held.opaqueWriteBegins();
    changed();
    return () -> {
      held.opaqueWriteEnded();
      synchronized (this) {
        openOpaque--;
      }
      changed();
    };
  }

  public void invalidate(String reason) {
    synchronized (this) {
      drop(keepingCause(reason));
    }
    changed();
  }

  /** Drops the filter, if any, for a cause that only a later build or inspection can lift. */
  public void fail(Status status) {
    synchronized (this) {
      drop(status);
    }
    announcer.announce();
  }

  /** A missing table, a refusal or a failed build remains the better explanation of the lack. */
  private Status keepingCause(String reason) {
    return withoutFilter.lasting || withoutFilter.ofFailedBuild
        ? withoutFilter
        : Status.suspended(reason);
  }

  /** True once while the column is missing: a write to its table is a hint that it no longer is. */
  public synchronized boolean takeHint() {
    boolean first =
        !hinted && withoutFilter.lasting && withoutFilter.state == Status.State.BUILDING;
    hinted |= first;
    return first;
  }

  /** An inspection found the column fit to guard. */
  public synchronized void accepted() {
    hinted = false;
    if (withoutFilter.lasting) {
      withoutFilter = new Status(Status.State.BUILDING, "the build has not ended");
    }
  }

  /** Tells an operator who finds no filter what its build is waiting for. */
  public synchronized void waitingFor(String what) {
    if (!withoutFilter.lasting && !withoutFilter.reason.endsWith(what)) {
      withoutFilter = new Status(withoutFilter.state, "the build is waiting for " + what);
    }
  }

  private void drop(Status status) {
    version.incrementAndGet();
    withoutFilter = status;
    replace(null, null);
  }

  private void replace(@Nullable Generation current, @Nullable Generation next) {
    Filters before = filters;
    filters = new Filters(current, next);
    for (Generation old : new Generation[] {before.current, before.next}) {
      if (old != null && old != current && old != next) {
        old.keys.release();
      }
    }
  }

  public void changed() {
    announcer.announce();
    builder.wake();
  }

  public long version() {
    return version.get();
  }

  public synchronized boolean hasOpaqueWrite() {
    return openOpaque > 0;
  }

  public synchronized boolean canBuild() {
    return unsupported == null
        && openOpaque == 0
        && mode != Mode.OFF
        && term() != 0
        && engine.mayConnect();
  }

  /** From here on every write goes to the new filter too. */
  public synchronized boolean begin(Generation next, long startVersion) {
    if (version() != startVersion || openOpaque > 0) {
      return false;
    }
    replace(filters.current, next);
    return true;
  }

  public synchronized boolean publish(Generation built, boolean isRebuild) {
    if (filters.next != built || built.term != term()) {
      return false;
    }
    built.published(engine.tick(), settings.falsePositiveRate(), counts.negatives(), current());
    counts.rebuilds.inc(isRebuild || counts.builtBefore ? 1 : 0);
    counts.builtBefore = true;
    replace(built, null);
    withoutFilter = Status.suspended("another process may have written; rebuilding");
    return true;
  }

  public synchronized void abandon(Generation unfinished) {
    if (filters.current != unfinished) {
      unfinished.keys.release();
      replace(filters.current, null);
    }
  }

  public void falsePositive(Generation generation, long key) {
    counts.falsePositives.inc();
    if (generation.isWornAfterFalsePositive(key, counts) && generation == current()) {
      builder.renew();
    }
  }

  /** The database found a row for a key that the filter lacks. */
  public void mismatch() {
    boolean first;
    synchronized (this) {
      first = !mismatched;
      mismatched = true;
      mode = mode == Mode.OFF ? mode : Mode.SHADOW;
    }
    counts.mismatches.inc();
    if (first) {
      engine.discardAnswers();
      announcer.mismatch();
    }
  }

  public synchronized Status status() {
    Generation generation = filters.current;
    Peers.Seat held = seat;
    String refusal = unsupported != null ? unsupported : held.refusal();
    refusal = refusal != null ? refusal : engine.logins.refusalOf(this);
    if (refusal != null) {
      return Status.refused(refusal);
    }
    if (mode == Mode.OFF) {
      return Status.suspended("mode is off, so lookups are only measured; set it to on to answer");
    }
    if (generation == null && withoutFilter.lasting) {
      return withoutFilter;
    }
    long term = term();
    if (term == 0 && !held.isJoining()) {
      return Status.suspended(held.doubt());
    }
    if (generation == null || generation.term != term) {
      return withoutFilter;
    }
    if (!held.isCaughtUp()) {
      return Status.suspended(held.doubt());
    }
    if (mode() == Mode.SHADOW) {
      return new Status(Status.State.SHADOW, whyShadow());
    }
    return new Status(
        Status.State.ARMED,
        generation.keys.isStarved()
            ? "the filter is at max-memory and passes more lookups than it should; raise max-memory"
            : "");
  }

  public String whyShadow() {
    if (mismatched) {
      return "the database had a row that the filter lacked, so something writes "
          + subject
          + " unseen; stop that writer, then call setMode(\"on\")";
    }
    return writersUnknown
        ? "writers is not set, so every lookup still goes to the database; if only this process"
            + " writes "
            + subject
            + ", set writers = this-jvm"
        : "mode is shadow, so every lookup still goes to the database; set it to on to answer";
  }
}
