package io.bloomgate.route;

import io.bloomgate.guard.Generation;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The answers learned for one key condition of a lookup, the newest first. */
public final class Answers {
  private static final int MOST = 32;

  private volatile Answer[] learned = {};

  /** For each reply's row values, the first key that got them. */
  private final Map<String, Long> witnesses = new HashMap<>();

  public @Nullable Answer find(
      Generation filter, Scope scope, int resultType, SqlText sql, Parameters parameters) {
    for (Answer answer : learned) {
      if (answer.isFor(filter, scope, resultType) && answer.fits(sql, parameters)) {
        return answer;
      }
    }
    return null;
  }

  public @Nullable Reply anyReply(Generation filter, Scope scope, int resultType) {
    for (Answer answer : learned) {
      if (answer.isFor(filter, scope, resultType)) {
        return answer.reply;
      }
    }
    return null;
  }

  public synchronized void keep(Answer answer, Reply reply) {
    String contents = reply.contents();
    if (answer.reply == null && contents != null && !isConfirmed(contents, answer.key)) {
      return;
    }
    answer.reply = reply;
    Answer[] known = learned;
    if (!Arrays.asList(known).contains(answer)) {
      Answer[] more = new Answer[Math.min(known.length + 1, MOST)];
      more[0] = answer;
      System.arraycopy(known, 0, more, 1, more.length - 1);
      learned = more;
    }
  }

  /**
   * Trusts a reply's row only once two different keys have got it. Otherwise a row from an unseen
   * writer could be taken for the empty reply, and replayed for every absent key.
   */
  private boolean isConfirmed(String contents, long key) {
    if (witnesses.size() > MOST) {
      witnesses.clear();
    }
    return witnesses.computeIfAbsent(contents, unused -> key) != key;
  }
}
