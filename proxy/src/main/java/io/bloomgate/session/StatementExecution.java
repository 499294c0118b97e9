package io.bloomgate.session;

import io.bloomgate.build.PendingWrites;
import io.bloomgate.config.Mode;
import io.bloomgate.database.Engine;
import io.bloomgate.dialect.Trait;
import io.bloomgate.guard.Generation;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeyList;
import io.bloomgate.guard.ReadBack;
import io.bloomgate.metrics.LatencyBuckets;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.metrics.Series;
import io.bloomgate.route.BoundValues;
import io.bloomgate.route.GuardedLookup;
import io.bloomgate.route.GuardedSchema;
import io.bloomgate.route.KeyCondition;
import io.bloomgate.route.KeyWrite;
import io.bloomgate.route.Parameters;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.route.Route;
import io.bloomgate.route.Scope;
import io.bloomgate.route.Shape;
import io.bloomgate.runtime.Background;
import io.bloomgate.runtime.Log;
import io.bloomgate.sql.Control;
import io.bloomgate.sql.Definition;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Plan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One trip to the database: a statement or a batch. The caller {@link #include}s each statement,
 * calls {@link #ready}, sends them, and then calls {@link #succeeded} or {@link #failed}. None of
 * these throws.
 */
public final class StatementExecution {
  /** A delete whose key a counting filter may forget, if it removed a row and commits. */
  private static final class Removal {
    final int position;
    final Guard guard;
    final Generation generation;
    final long key;
    final long openings;
    final boolean complete;

    Removal(int position, Guard guard, Generation generation, long key) {
      this.position = position;
      this.guard = guard;
      this.generation = generation;
      this.key = key;
      openings = guard.readBacks.openings();
      complete = guard.readBacks.allow(ReadBack.NO_ID, true);
    }

    /** If the row's key was still to be read back, removing it would take the count of another. */
    void apply() {
      if (complete && openings == guard.readBacks.openings()) {
        generation.remove(key, guard.tick());
      }
    }
  }

  private final Session session;
  private final SchemaEpoch madeUnder;
  private final Engine engine;
  private final Transaction transaction;

  private @Nullable PendingWrites writes;
  private @Nullable Shape last;
  private int count;
  private boolean compound;
  private boolean changesSession;
  private boolean unseenCode;
  private boolean hidesErrors;
  private boolean inTransaction;

  /** Made only when needed, which keeps the common trip to one small object. */
  private List<Plan> controlling = Collections.emptyList();

  private List<KeyList> keys = Collections.emptyList();
  private @Nullable Runnable resumeBuilds;
  private List<Removal> removals = Collections.emptyList();

  private @Nullable Series series;
  private @Nullable Guard passedBy;
  private long start;
  private long added;

  public StatementExecution(Session session, SchemaEpoch madeUnder) {
    Background.restartTimers();
    session.followDriver();
    session.contacted();
    this.madeUnder = madeUnder;
    this.session = session;
    this.engine = session.engine;
    this.transaction = session.transaction;
  }

  public void include(ParsedStatement sql, Parameters parameters) {
    last = sql.shape;
    compound |= sql.compound;
    count++;
    if (sql.shape.plan.hidesErrors) {
      hidesErrors = true;
      transaction.mayFailUnseen();
    }
    if (!engine.isIdentified && (sql.shape.mayWrite() || !sql.shape.plan.definitions.isEmpty())) {
      includeOpaque(Engine.UNIDENTIFIED);
    }
    Route route = sql.routeIn(engine.schema.get());
    countRead(route, sql.shape);
    if (route.quiet && !sql.modal && session.isReadable()) {
      transaction.touch();
      return;
    }
    if (series == null && !sql.shape.plan.writes.isEmpty()) {
      series = engine.measurements.seriesOf(session.login, route, sql, parameters);
      start = series == null ? 0 : System.nanoTime();
    }
    try {
      if (session.dialect != null) {
        prepare(sql, parameters, route);
      }
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      lostTrack(e);
    }
    transaction.touch();
  }

  private void countRead(Route route, Shape shape) {
    for (Guard guard : route.readOtherwise) {
      guard.counts.notUnderstood(shape.masked);
    }
    for (GuardedLookup lookup : route.lookups) {
      if (LatencyBuckets.areWanted() && session.login.uses(lookup.guard)) {
        passedBy = lookup.guard;
        start = System.nanoTime();
      }
    }
  }

  /** A filter that a change log feeds outlives an opaque write. */
  private void countRescan(Guard guard, String reason) {
    if (!guard.listener().seesEveryWrite() && guard.mode() != Mode.OFF) {
      guard.counts.rescanCauses.add(last == null ? "(no SQL text)" : last.masked, reason);
    }
  }

  /** Adds the keys of all the statements in one go, which may be a round trip of its own. */
  public void ready() {
    if (writes == null) {
      return;
    }
    try {
      for (KeyList list : keys) {
        writes.add(list);
      }
    } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
      lostTrack(e);
    }
    if (series != null) {
      added = System.nanoTime() - start;
    }
  }

  private void lostTrack(Throwable fault) {
    engine.fault("a statement could not be followed, so it counts as an opaque write", fault);
    includeOpaque("a statement could not be followed (" + Log.describe(fault) + ")");
  }

  /** Includes a write that has no SQL text, such as {@code ResultSet.updateRow}. */
  public void includeOpaque(String reason) {
    PendingWrites open = writes();
    admit(open);
    open.suspendAll(reason);
    engine.schema.guards().forEach(guard -> countRescan(guard, reason));
    transaction.touch();
  }

  private PendingWrites writes() {
    if (writes == null) {
      inTransaction = transaction.isOpen();
      writes = transaction.sending();
      writes.countSending(1);
    }
    return writes;
  }

  private void admit(PendingWrites open) {
    open.expectKeys();
    engine.admitWrite();
  }

  private void prepare(ParsedStatement sql, Parameters parameters, Route first) {
    Plan plan = sql.shape.plan;
    if (first.unjudged
        && (plan.writes.stream().anyMatch(w -> first.schema.mayBeGuarded(w.table))
            || (sql.shape.mayWrite()
                && first.schema.guards.stream().anyMatch(guard -> guard.listener().isShared())))) {
      engine.inspector.awaitFirst();
    }
    lookForMissingTables(plan);
    if (first.awaitsInspection && engine.schema.isBehind()) {
      engine.inspector.hurry();
      engine.inspector.awaitFirst();
    }
    PendingWrites open = writes();
    // Route again if the schema changed before the route was recorded: a build that began then
    // would not know of this statement.
    Route route;
    boolean readOnly;
    do {
      // An earlier statement of the batch may have changed the names without the session knowing.
      boolean settled =
          controlling.isEmpty() && plan.controls.isEmpty() && plan.definitions.isEmpty();
      route = settled ? session.route(sql, madeUnder) : sql.routeIn(engine.schema.get());
      readOnly =
          (route.runsUnseenCode || route.writesIndirectly) && isEnforcedReadOnly(route, plan);
      if (!readOnly) {
        open.record(route);
      }
    } while (route.schema != engine.schema.get());

    if (!plan.controls.isEmpty() || !plan.definitions.isEmpty() || route.runsUnseenCode) {
      expectChanges(plan, route, open);
    }
    if (mayBeMisread(sql, parameters, route)) {
      includeOpaque(
          "a statement came in an SQL mode or character set that cannot be read, or after SET insert_id; connect with UTF-8 (utf8mb4 on MySQL)");
    } else if (route.opaque != null && !readOnly) {
      includeOpaque(route.opaque);
    } else if (!readOnly
        && (!route.keyWrites.isEmpty() || (route.unjudged && sql.shape.mayWrite()))) {
      includeKeys(sql, parameters, route, open);
    }
    includeWithoutColumn(route, plan, open);
    if (route.redefines) {
      open.redefine();
    } else if (!route.rewires.isEmpty()
        || plan.definitions.stream().anyMatch(ddl -> ddl.kind == Definition.Kind.ALTER)) {
      includeAlteration(route, open);
    }
    if (route.removal != null) {
      expectRemoval(route.removal, sql, parameters, open);
    }
    changesSession |= !plan.controls.isEmpty() && Route.changesSession(plan);
  }

  private void includeKeys(
      ParsedStatement sql, Parameters parameters, Route route, PendingWrites open) {
    if (route.givesKeys || route.unjudged) {
      admit(open);
    }
    suspendSharedAndUnjudged(route, open);
    if (keys.isEmpty()) {
      keys = new ArrayList<>(2);
    }
    BoundValues bound =
        new BoundValues(
            sql, parameters, session::sends, route.callsOnlyBuiltIns && session.hasPlainCase());
    for (KeyWrite write : route.keyWrites) {
      KeyWrite.Outcome outcome = write.emit(bound, KeyList.of(write.guard, keys));
      if (outcome.opaque != null || outcome.unknown != null) {
        admit(open);
      }
      if (outcome.opaque != null) {
        open.suspend(write.guard, outcome.opaque);
        countRescan(write.guard, outcome.opaque);
      } else if (outcome.unknown != null) {
        open.expect(write.guard, outcome.unknown);
      }
      if (outcome.updated != null) {
        open.expect(write.guard, outcome.updated);
      }
    }
  }

  /**
   * Keys cannot be read before the catalog has been. A filter may exist all the same, if it is
   * shared with peers or fed by a change log, so its guard is suspended.
   */
  private static void suspendSharedAndUnjudged(Route route, PendingWrites open) {
    for (Guard guard : route.schema.guards) {
      if (route.unjudged
          && !route.schema.columns.containsKey(guard)
          && (guard.listener().isShared() || guard.listener().seesEveryWrite())) {
        open.suspend(guard, "a write came before the catalog had been read");
      }
    }
  }

  /**
   * Covers writes to a column that is missing or refused here, so that no key is read. A peer with
   * another account may still guard it, and must hear of the write.
   */
  private void includeWithoutColumn(Route route, Plan plan, PendingWrites open) {
    for (Guard guard : route.schema.guards) {
      if (writesWithoutColumn(plan, guard, route.schema)) {
        admit(open);
        if (guard.listener().isShared()) {
          open.suspend(guard, "a write came while its keys could not be read");
        }
      }
    }
  }

  /**
   * Reads the catalog again on a write to a table that was missing. A peer may have created it
   * since, in a schema whose roster this process has not joined.
   */
  private void lookForMissingTables(Plan plan) {
    GuardedSchema schema = engine.schema.get();
    for (Guard guard : schema.guards) {
      if (writesWithoutColumn(plan, guard, schema) && schema.isComplete() && guard.takeHint()) {
        engine.inspector.hurry();
        engine.inspector.awaitFirst();
        engine.builds.retryNow();
      }
    }
  }

  /** The filters stay, unless a statement that has already been judged may now do more. */
  private void includeAlteration(Route route, PendingWrites open) {
    open.alter(route.rewires);
    if (!route.rewires.isEmpty() && engine.isRewiringRaced(open)) {
      includeOpaque(
          "DDL changed " + route.rewires.get(0) + " while another statement was using it");
    }
    Optional<Name> known = route.rewires.stream().filter(route.schema.catalog::knows).findFirst();
    for (Guard guard : route.schema.guards) {
      if (known.isPresent() && guard.listener().isShared()) {
        admit(open);
        open.suspend(
            guard,
            "DDL changed " + known.get() + ", and the other processes must read the catalog again");
      }
    }
  }

  private static boolean writesWithoutColumn(Plan plan, Guard guard, GuardedSchema schema) {
    return schema.columns.get(guard) == null
        && plan.writes.stream()
            .anyMatch(write -> guard.target.table.equalsIgnoreCase(write.table.simple.text));
  }

  /** A MySQL procedure can end the read-only transaction and begin another. */
  private boolean isEnforcedReadOnly(Route route, Plan plan) {
    return !route.redefines
        && plan.controls.isEmpty()
        && controlling.isEmpty()
        && !(plan.callsProcedure && session.has(Trait.READ_ONLY_IS_A_VARIABLE))
        && transaction.isReadOnly();
  }

  /** Whether the server may split or decode the text otherwise than we did. */
  private boolean mayBeMisread(ParsedStatement sql, Parameters parameters, Route route) {
    // PostgreSQL reads ASCII alike in every encoding, and MySQL also has modes that change a value.
    boolean sensitive =
        sql.modal
            || (route.givesKeys
                && (session.has(Trait.MODE_CHANGES_VALUES)
                    || (session.has(Trait.ENCODING_CHANGES_TEXT) && !sql.isAscii(parameters))));
    if (sensitive && (changesSession || (sql.compound && Route.changesSession(sql.shape.plan)))) {
      return true;
    }
    return (sensitive || !session.isReadable()) && !session.reads(sql);
  }

  private void expectChanges(Plan plan, Route route, PendingWrites open) {
    if (controlling.isEmpty()) {
      controlling = new ArrayList<>();
    }
    controlling.add(plan);
    if (plan.controls.stream().anyMatch(control -> control.kind == Control.Kind.COMMIT)) {
      open.admitCommit();
    }
    transaction.expectUnseenControl();
    unseenCode |= route.runsUnseenCode;
    if (resumeBuilds == null && (route.redefines || needsLocks(plan, route.schema))) {
      resumeBuilds = engine.builds.pause();
    }
    for (Definition definition : plan.definitions) {
      if (definition.kind == Definition.Kind.CREATE_TABLE
          || (definition.kind == Definition.Kind.DROP_TABLE
              && !session.tables.dropsTemporary(definition))) {
        open.define();
      }
    }
  }

  /**
   * Whether the DDL could queue behind a scan. Creating or dropping any table may, since it locks
   * the tables that its foreign keys refer to.
   */
  private boolean needsLocks(Plan plan, GuardedSchema schema) {
    Set<@Nullable Name> temporary = new HashSet<>();
    for (Definition definition : plan.definitions) {
      Name table = definition.table;
      if (definition.kind == Definition.Kind.CREATE_TEMPORARY_TABLE) {
        temporary.add(table);
      } else if (definition.kind == Definition.Kind.MAINTAIN
          ? table == null || schema.mayBeGuarded(table)
          : !temporary.contains(table) && !session.tables.dropsTemporary(definition)) {
        return true;
      }
    }
    return false;
  }

  private void expectRemoval(
      KeyCondition by, ParsedStatement sql, Parameters parameters, PendingWrites open) {
    Generation generation = by.guard.current();
    Scope scope = session.knownScope();
    long key = by.onlyKey(sql, parameters);
    if (generation != null
        && generation.isFor(by.column)
        && scope != null
        && by.namesGuardedTableIn(scope)
        && key != 0) {
      if (removals.isEmpty()) {
        removals = new ArrayList<>();
      }
      removals.add(new Removal(count - 1, by.guard, generation, key));
      open.touchGuards();
    }
  }

  /** The statement has its locks, so a scan can no longer be in its way. */
  public void resumeBuilds() {
    Runnable resume = resumeBuilds;
    resumeBuilds = null;
    if (resume != null) {
      resume.run();
    }
  }

  /** Whether the statement can have only one result, and so has finished when that has. */
  public boolean hasOneResult() {
    return count == 1
        && !compound
        && last != null
        && !last.plan.callsProcedure
        && last.plan.unknown == null;
  }

  /** Whether the statements may have written, so that their end matters. */
  public boolean isWriting() {
    return writes != null;
  }

  /**
   * The database has finished without an error.
   *
   * @param updateCounts the rows changed by the n-th statement, or less than one if not known
   */
  public void succeeded(IntToLongFunction updateCounts) {
    PendingWrites open = writes;
    if (passedBy != null) {
      passedBy.counts.passLatencies.record(System.nanoTime() - start);
    }
    if (series != null) {
      series.record(engine.measurements.laneOfWrites(), Outcome.WRITE, System.nanoTime() - start);
      series.recordAdded(added);
    }
    if (open == null) {
      if (last != null) {
        transaction.readReturned(last.takesSnapshot, last.plan.lookup != null);
      }
      return;
    }
    open.countSending(-1);
    for (Removal removal : removals) {
      if (controlling.isEmpty() && !hidesErrors && updateCounts.applyAsLong(removal.position) > 0) {
        open.removeOnCommit(removal::apply);
      }
    }
    boolean commits = hasCommittingStatement();
    boolean ends = !controlling.isEmpty() && applyChanges(true);
    if (last != null && last.takesSnapshot) {
      transaction.snapshotTaken();
    }
    transaction.returned(ends);
    if (commits || wasAutoCommitted()) {
      session.committed(open.mayAddKeys());
    }
  }

  /**
   * Call it before the statements' changes are applied, since it asks which tables were temporary.
   */
  private boolean hasCommittingStatement() {
    for (Plan plan : controlling) {
      if (CommitWait.mayCommit(
          plan, count == 1 && !compound, session.has(Trait.COMMITS_IMPLICITLY), session.tables)) {
        return true;
      }
    }
    return false;
  }

  private boolean wasAutoCommitted() {
    return !inTransaction && !transaction.isOpen();
  }

  public void failed(Throwable failure) {
    boolean commits = hasCommittingStatement();
    if (!controlling.isEmpty()) {
      applyChanges(false);
    }
    if (writes != null) {
      writes.countSending(-1);
    }
    transaction.failed(failure, writes != null);
    // Part of a batch stays committed, and so does what failed DDL has committed on its way.
    if (writes != null
        && (commits
            || (wasAutoCommitted() && !(hasOneResult() && CommitWait.isRejection(failure))))) {
      session.committed(writes.mayAddKeys());
    }
  }

  /** Returns whether the trip ended the transaction and left nothing written after that. */
  private boolean applyChanges(boolean succeeded) {
    resumeBuilds();
    boolean ends = false;
    boolean namesChanged = changesSession || unseenCode;
    for (Plan plan : controlling) {
      for (Control control : plan.controls) {
        ends = transaction.apply(control, succeeded);
      }
      for (Definition definition : plan.definitions) {
        namesChanged |= session.tables.defined(definition, succeeded);
      }
    }
    if (namesChanged) {
      session.namesChanged();
    }
    Plan only = controlling.get(0);
    return ends && count == 1 && only.writes.isEmpty() && only.calls.isEmpty() && !unseenCode;
  }
}
