package io.bloomgate.guard;

import io.bloomgate.dialect.Column;
import io.bloomgate.sql.Match;
import io.bloomgate.sql.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A condition {@code column = key} of one statement shape, and the answers learned for it. */
final class GuardedLookup {
  private static final int MAX_ANSWERS = 32;

  final Guard guard;
  final @Nullable Column column;
  final Match match;
  final Value[] keys;
  final Schema schema;

  private volatile @Nullable Scope resolved;
  private volatile Answer[] answers = {};

  /** By the contents of a reply, a key that it was given for. */
  private final Map<String, Long> witnesses = new HashMap<>();

  GuardedLookup(Guard guard, @Nullable Column column, Match match, Schema schema) {
    this.guard = guard;
    this.column = column;
    this.match = match;
    this.keys = match.keys.toArray(new Value[0]);
    this.schema = schema;
  }

  /** Returns zero if the database's verdict on this value cannot be predicted. */
  long key(Value source, Sql sql, Parameters parameters) {
    Object value = sql.value(source.index, parameters);
    if (column == null || value == null || value == Parameters.UNKNOWN || !source.survives(value)) {
      return 0;
    }
    return column.keys.ofLookup(value, match.caseFolded);
  }

  boolean namesGuardedTableIn(Scope scope) {
    if (scope != resolved) {
      if (column == null || !schema.resolves(match.table, column, scope)) {
        return false;
      }
      resolved = scope;
    }
    return true;
  }

  /** Takes over the answers learned before an inspection that changed no definition. */
  void inherit(GuardedLookup[] earlier) {
    for (GuardedLookup old : earlier) {
      if (old.guard == guard && old.match == match) {
        answers = old.answers;
      }
    }
  }

  @Nullable Answer answerFor(
      Generation filter, Scope scope, int resultType, Sql sql, Parameters parameters) {
    for (Answer answer : answers) {
      if (answer.isFor(filter, scope, resultType) && answer.fits(sql, parameters)) {
        return answer;
      }
    }
    return null;
  }

  @Nullable Reply anyReplyIn(Scope scope, int resultType) {
    Generation filter = guard.current();
    for (Answer answer : answers) {
      if (filter != null && answer.isFor(filter, scope, resultType)) {
        return answer.reply;
      }
    }
    return null;
  }

  /**
   * Contents count only once two keys have had them. A row that an unseen writer stored would
   * otherwise be taken for the empty reply, and be shown to everyone.
   */
  private synchronized boolean isConfirmed(String contents, long key) {
    if (witnesses.size() > MAX_ANSWERS) {
      witnesses.clear();
    }
    return witnesses.computeIfAbsent(contents, unused -> key) != key;
  }

  /** Keeps the newest first. Two threads may lose each other's answer, which is learned again. */
  void keep(Answer answer, Reply reply) {
    String contents = reply.contents();
    if (answer.reply == null && contents != null && !isConfirmed(contents, answer.key)) {
      return;
    }
    answer.reply = reply;
    Answer[] known = answers;
    if (!Arrays.asList(known).contains(answer)) {
      Answer[] more = new Answer[Math.min(known.length + 1, MAX_ANSWERS)];
      more[0] = answer;
      System.arraycopy(known, 0, more, 1, more.length - 1);
      answers = more;
    }
  }
}
