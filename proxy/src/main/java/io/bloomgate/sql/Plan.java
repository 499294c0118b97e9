package io.bloomgate.sql;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a text does: the union of its statements. It holds no lifted literal, so all texts of one
 * {@link Lexed#shape() shape} share it.
 */
public final class Plan {
  /** The number of {@code ?} markers. Values are numbered: these first, then lifted literals. */
  public final int parameters;

  /**
   * What was not understood. Such a text may write anything, be DDL and change the session; the
   * other fields hold what could still be read.
   */
  public final @Nullable String unknown;

  /** Set only when the text is one SELECT that takes no lock and has no side effect. */
  public final @Nullable Lookup lookup;

  /** Every relation that is read. */
  public final Set<Name> reads;

  /**
   * Names that are read only if such a relation exists: H2 prefers one to a common table expression
   * of the same name.
   */
  public final Set<Name> readsIfPresent;

  /** Every routine that is called, built-in ones included. */
  public final Set<Name> calls;

  /** Whether one of the calls is the target of {@code CALL} or {@code {call}}. */
  public final boolean callsProcedure;

  /** Whether it can succeed although a deadlock has rolled its transaction back. */
  public final boolean hidesErrors;

  /** Whether it may set a sequence back, so that the next id is lower than the last. */
  public final boolean restartsGenerators;

  public final List<Write> writes;
  public final List<Definition> definitions;

  /** In the order in which they run. */
  public final List<Control> controls;

  Plan(
      int parameters,
      @Nullable String unknown,
      @Nullable Lookup lookup,
      Set<Name> reads,
      Set<Name> readsIfPresent,
      Set<Name> calls,
      boolean callsProcedure,
      boolean hidesErrors,
      boolean restartsGenerators,
      List<Write> writes,
      List<Definition> definitions,
      List<Control> controls) {
    this.parameters = parameters;
    this.unknown = unknown;
    this.lookup = lookup;
    this.reads = reads;
    this.readsIfPresent = readsIfPresent;
    this.calls = calls;
    this.callsProcedure = callsProcedure;
    this.hidesErrors = hidesErrors;
    this.restartsGenerators = restartsGenerators;
    this.writes = writes;
    this.definitions = definitions;
    this.controls = controls;
  }
}
