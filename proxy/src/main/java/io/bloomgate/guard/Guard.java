package io.bloomgate.guard;

import io.bloomgate.catalog.Column;
import io.bloomgate.config.GuardSettings;
import io.bloomgate.config.Mode;
import io.bloomgate.config.Settings;
import io.bloomgate.filter.MemoryBudget;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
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

  /**
   * What a guard asks of the database that it belongs to. Never called under the guard's monitor,
   * except for {@link #refusalOf} and {@link #warningOf}.
   */
  public interface Owner {
    /** A build may have become due or possible. */
    void buildIfDue(Guard guard);

    /** The filter is correct, but passes so many lookups that a new one is worth a scan. */
    void renew(Guard guard);

    /** An operator has ordered a rebuild. */
    void rebuild(Guard guard);

    double buildProgress(Guard guard);

    /** Its {@link ReadBacks} have work for a connection of ours. */
    void readBack(Guard guard);

    /** False if such queries would use up a quota of the application's account. */
    boolean mayReadBack(Guard guard);

    /** A lookup found a row that the filter lacked, so learned replies may hold such a row too. */
    void discardAnswers();

    void stateChanged(Guard guard, Status status);

    /** Runs an operator's switch of mode between two intervals of the recording. */
    void switchMode(Runnable change);

    /** Why none of the guard's connections may be answered, or null. */
    @Nullable String refusalOf(Guard guard);

    /** What an operator should know although the guard has a filter, or null. */
    @Nullable String warningOf(Guard guard);
  }

  /** A switch to off that is undone within this time costs no scan. */
  private static final long GRACE_WHEN_OFF = TimeUnit.SECONDS.toNanos(2);

  private static final Trust UNSEATED =
      new Trust() {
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

  public final Owner owner;
  private final AtomicLong clock;
  public final ReadBacks readBacks;
  private final UsefulnessCheck usefulness = new UsefulnessCheck();

  /** Names its database in MBeans, logs and recordings. */
  public final String database;

  public final GuardSettings settings;
  public final GuardTarget target;
  public final MemoryBudget budget;

  /** The audit rate, as a share of all 32-bit numbers. */
  private final long auditBelow;

  public final StateLogger stateLogger;

  /** The database that a bare name means on MySQL, where one engine serves the whole server. */
  public final String namespace;

  /** While {@code writers} is not set, the guard stays in shadow mode. */
  private final boolean writersUnknown;

  private final @Nullable String unsupported;

  /** These belong to the MBean, and pass to the new server's guard at a failover. */
  public volatile Counts counts = new Counts();

  private volatile Filters filters = new Filters(null, null);
  private volatile Mode mode;
  private volatile Trust trust = UNSEATED;
  private volatile WriteListener listener = new WriteListener() {};

  /** Who heard of each read-back's beginning must hear of its end, also if replaced meanwhile. */
  private final Map<ReadBack, WriteListener> toldOfReadBack = new ConcurrentHashMap<>();

  private final AtomicLong version = new AtomicLong();
  private volatile boolean removed;

  /** As the last build found. */
  public volatile long estimatedRows;

  private long switchedAt = System.nanoTime();
  private int openOpaque;
  private boolean mismatched;
  private boolean hinted;
  private Status withoutFilter = new Status(Status.State.BUILDING, "the first build has not ended");

  /** What a guard takes from its database and from the first connection that uses it. */
  public static final class Setup {
    public final String label;
    public final Settings settings;
    public final boolean inProcess;
    public final MemoryBudget budget;
    public final AtomicLong clock;

    /**
     * @param clock orders the snapshots of transactions against filters
     */
    public Setup(
        String label, Settings settings, boolean inProcess, MemoryBudget budget, AtomicLong clock) {
      this.label = label;
      this.settings = settings;
      this.inProcess = inProcess;
      this.budget = budget;
      this.clock = clock;
    }
  }

  /**
   * @param unsupported why it can never answer, or null
   */
  public Guard(
      GuardSettings settings,
      GuardTarget target,
      String namespace,
      @Nullable String unsupported,
      Setup setup,
      Owner owner) {
    this.settings = settings;
    this.target = target;
    this.namespace = namespace;
    this.unsupported = unsupported;
    this.owner = owner;
    database = namespace.isEmpty() ? setup.label : setup.label + "/" + namespace;
    clock = setup.clock;
    readBacks = new ReadBacks(() -> owner.readBack(this));
    budget = setup.budget;
    auditBelow = (long) Math.ceil(setup.settings.auditRate() * 0x1p32);
    mode = setup.settings.mode();
    writersUnknown = setup.settings.writers() == null && !setup.inProcess;
    stateLogger =
        new StateLogger(
            "guard " + settings.name() + " on " + database,
            this::status,
            status -> owner.stateChanged(this, status));
  }

  /** A time that is later than every snapshot so far. */
  public long tick() {
    return clock.incrementAndGet();
  }

  /** The application no longer uses it. It stays without a filter, and logs nothing more. */
  public void remove() {
    removed = true;
    stateLogger.stop();
    invalidate("Bloomgate was shut down");
  }

  public boolean isRemoved() {
    return removed;
  }

  public boolean isSupported() {
    return unsupported == null;
  }

  public Mode mode() {
    Mode chosen = mode;
    return writersUnknown && chosen != Mode.OFF ? Mode.SHADOW : chosen;
  }

  public void setMode(Mode chosen) {
    if (chosen != Mode.OFF && hasLongBeenOff()) {
      retireSharedFilter("mode was off, so the filter is being rebuilt");
    }
    synchronized (this) {
      if (mismatched && chosen != Mode.SHADOW) {
        mismatched = false;
        drop(Status.suspended("the filter missed a key and is being rebuilt"));
      }
      mode = chosen;
      switchedAt = System.nanoTime();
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

  /** Whether it has a filter, or is building one, that makes other keys than this column does. */
  public boolean hasOtherKeysThan(@Nullable Column column) {
    Filters both = filters;
    return (both.current != null && !both.current.isFor(column))
        || (both.next != null && !both.next.isFor(column));
  }

  public boolean trusts(Generation generation) {
    return isComplete(generation) && trust.isCaughtUp();
  }

  public boolean isComplete(Generation generation) {
    return generation.term == term() && generation == filters.current;
  }

  /** As {@link #isComplete}, for a caller that has just read {@link System#nanoTime}. */
  public boolean isCompleteAt(Generation generation, long now) {
    return generation.term == (writersUnknown ? 1 : trust.termAt(now))
        && generation == filters.current;
  }

  /** Picks, and counts, the absent keys that the database is asked for anyway. */
  public boolean drawsAudit() {
    if (Integer.toUnsignedLong(ThreadLocalRandom.current().nextInt()) >= auditBelow) {
      return false;
    }
    counts.audits.inc();
    return true;
  }

  public Trust trust() {
    return trust;
  }

  public WriteListener listener() {
    return listener;
  }

  /** Zero while another process may be writing. */
  public long term() {
    return writersUnknown ? 1 : trust.term();
  }

  /** Takes a new seat among the writers. Drops the filter, which may lack those writers' keys. */
  public <S extends Trust & WriteListener> void sit(S seat) {
    listener = seat;
    trust = seat;
    synchronized (this) {
      drop(withoutFilter);
    }
    changed();
  }

  public void add(long[] keys, int count) {
    if (count == 0 || listener.record(keys, count)) {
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
    WriteListener held = listener;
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

  /**
   * Rows whose keys are unknown are about to be written. Returns their entry, for {@link
   * #readBackDue}.
   *
   * @param earlier the entries of the same transaction
   */
  public ReadBack expect(ReadBack rows, List<ReadBack> earlier) {
    ReadBack entry = readBacks.enter(rows, earlier);
    if (rows.needed) {
      toldOfReadBack.computeIfAbsent(entry, key -> listener).readBackBegins(entry);
    }
    return entry;
  }

  /** About how many rows the table has. */
  public long rows() {
    Generation current = current();
    return current != null ? current.keys.keys() : estimatedRows;
  }

  public boolean allowsReadBack() {
    return (mode != Mode.OFF || !hasNoFilter())
        && listener.allowsReadBack()
        && owner.mayReadBack(this);
  }

  /** The entry's transaction has ended. */
  public void readBackDue(ReadBack entry) {
    readBacks.ended(entry);
    if (listener.isShared()) {
      // Peers cannot wait for this process's reader, and would pass their next lookups.
      readBacks.await(entry);
    }
  }

  /** Whether rows need not be read back, since any filter that comes later is scanned later too. */
  public boolean hasNoFilter() {
    Filters both = filters;
    return both.current == null && both.next == null && !listener.isShared();
  }

  /**
   * The reader has added the keys of these rows, as far as it could find them.
   *
   * @param failure why it could not read them, or null
   */
  public void wasReadBack(ReadBacks.Batch batch, @Nullable String failure) {
    for (ReadBack rows : batch.rows) {
      String lost = failure != null ? failure : rows.lost;
      boolean keepsFirstKey = rows.onlyExtra && !listener.isShared() && !listener.seesEveryWrite();
      if (lost != null && !keepsFirstKey) {
        suspend(lost).run();
      }
      Filters both = filters;
      for (Generation filter : new Generation[] {both.current, both.next}) {
        if (filter != null) {
          filter.lacksExtraKeys |= lost != null && keepsFirstKey;
          filter.readBack(tick());
        }
      }
    }
    readBacks.done(batch);
    for (ReadBack rows : batch.rows) {
      WriteListener told = toldOfReadBack.remove(rows);
      if (told != null) {
        told.readBackEnded(rows);
      }
    }
  }

  /** Housekeeping, about once a second. */
  public void tend() {
    letGoIfOff();
    Generation current = current();
    if (current != null && (current.keys.isOutgrown() || current.lacksExtraKeys)) {
      owner.renew(this);
    }
    String warning = usefulness.judge(counts);
    if (warning != null) {
      stateLogger.warn(warning);
    }
    changed();
  }

  private synchronized boolean hasLongBeenOff() {
    return mode == Mode.OFF && System.nanoTime() - switchedAt > GRACE_WHEN_OFF;
  }

  /** Stops the peers' answers too. A fleet is switched off so that others may write unseen. */
  public void retireSharedFilter(String reason) {
    if (listener.isShared()) {
      suspend(reason).run();
    }
  }

  /** A shared filter is kept, since peers answer from it and need this process's keys. */
  private synchronized void letGoIfOff() {
    boolean off = hasLongBeenOff();
    if (off && !listener.isShared() && !hasNoFilter()) {
      drop(keepingCause("mode was off, so the filter is being rebuilt"));
    }
    trust.setOff(off);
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
    stateLogger.announce();
  }

  /**
   * Keeps a missing table, a refusal or a failed build as the reason, since it tells an operator
   * more.
   */
  private Status keepingCause(String reason) {
    return withoutFilter.lasting || withoutFilter.ofFailedBuild
        ? withoutFilter
        : Status.suspended(reason);
  }

  /**
   * Returns true once while the column is missing. A write to its table suggests that it exists
   * now.
   */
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
    stateLogger.announce();
    owner.buildIfDue(this);
  }

  public long version() {
    return version.get();
  }

  public synchronized boolean hasOpaqueWrite() {
    return openOpaque > 0;
  }

  public synchronized boolean hasMismatched() {
    return mismatched;
  }

  public synchronized boolean canBuild() {
    return unsupported == null && openOpaque == 0 && mode != Mode.OFF && term() != 0;
  }

  /** From here on every write goes to the new filter too. */
  public synchronized boolean begin(Generation next, long startVersion) {
    if (version() != startVersion || openOpaque > 0) {
      return false;
    }
    replace(filters.current, next);
    readBacks.forgetFloor();
    return true;
  }

  public synchronized boolean publish(Generation built, boolean isRebuild) {
    if (filters.next != built || built.term != term()) {
      return false;
    }
    built.published(tick(), settings.falsePositiveRate(), counts.negatives(), current());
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
      owner.renew(this);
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
      owner.discardAnswers();
      stateLogger.mismatch();
    }
  }

  public synchronized Status status() {
    Generation generation = filters.current;
    Trust held = trust;
    String refusal = unsupported != null ? unsupported : held.refusal();
    refusal = refusal != null ? refusal : owner.refusalOf(this);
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
    String warning = owner.warningOf(this);
    if (mode() == Mode.SHADOW) {
      return new Status(
          Status.State.SHADOW, whyShadow() + (warning == null ? "" : ". Also, " + warning));
    }
    if (warning != null) {
      return new Status(Status.State.ARMED, warning);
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
          + target
          + " unseen; stop that writer, then call setMode(\"on\")";
    }
    return writersUnknown
        ? "writers is not set, so every lookup still goes to the database; if only this process"
            + " writes "
            + target
            + ", set writers = this-jvm"
        : "mode is shadow, so every lookup still goes to the database; set it to on to answer";
  }
}
