package io.bloomgate.config;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every setting that there is. */
enum Key {
  COLUMN("guard.NAME.column", Form.NAMES, null),
  QUERY("guard.NAME.query", Form.SQL, null),
  DATABASE("guard.NAME.database", Form.WORD, null),
  FALSE_POSITIVE_RATE("guard.NAME.false-positive-rate", Form.WORD, "0.01"),
  EXPECTED_KEYS("guard.NAME.expected-keys", Form.WORD, null),
  FILTER("guard.NAME.filter", Form.WORD, "bloom"),
  WRITERS("writers", Form.WORD, null),
  ENABLED("enabled", Form.WORD, "true"),
  MODE("mode", Form.WORD, "on"),
  AUDIT_RATE("audit-rate", Form.WORD, "0.001"),
  REPEATABLE_READ("repeatable-read", Form.WORD, "answer"),
  DEFER_TRANSACTIONS("defer-transactions", Form.WORD, "true"),
  DIRECT_URL("direct-url", Form.SECRET, null),
  HARMLESS("harmless", Form.NAMES, null),
  ASSUME_NO_TRIGGERS("assume-no-triggers", Form.WORD, "false"),
  LEASE("lease", Form.WORD, "1s"),
  MAX_MEMORY("max-memory", Form.WORD, null),
  RECORD_DIR("record.dir", Form.PATH, null),
  METRICS_LISTEN("metrics.listen", Form.WORD, null),
  LOG_FILE("log.file", Form.PATH, null),
  REDIS_URL("redis.url", Form.SECRET, null),
  MAX_LAG("max-lag", Form.WORD, "250ms"),
  COMMIT_WAIT("commit-wait", Form.WORD, "false"),
  FEED_USER("feed.user", Form.SECRET, null),
  FEED_PASSWORD("feed.password", Form.SECRET, null),
  FEED_PUBLICATION("feed.publication", Form.WORD, "bloomgate");

  /** What a value may hold, which decides what quotes, backslashes and # mean in it. */
  enum Form {
    WORD,
    NAMES,
    PATH,
    SQL,
    SECRET
  }

  private static final String GUARD = "guard.";
  private static final String ANY_GUARD = "guard.NAME.";

  final String spelling;
  final Form form;
  final @Nullable String fallback;

  Key(String spelling, Form form, @Nullable String fallback) {
    this.spelling = spelling;
    this.form = form;
    this.fallback = fallback;
  }

  /** Returns the key that is written so, in any letter case. */
  static @Nullable Key find(String written) {
    String guard = guardIn(written);
    for (Key key : values()) {
      if (key.isOfGuard() != guard.isEmpty() && key.spelledFor(guard).equalsIgnoreCase(written)) {
        return key;
      }
    }
    return null;
  }

  /** Returns the NAME of guard.NAME.anything as it is written, and "" for any other key. */
  static String guardIn(String written) {
    return Spelling.lower(written).startsWith(GUARD) ? middle(written) : "";
  }

  /** Returns the valid spelling that is closest to an unknown key. */
  static String nearest(String written) {
    if (Spelling.lower(written).matches("guards?")) {
      return COLUMN.spelling;
    }
    String guard = middle(written);
    String last = written.substring(written.lastIndexOf('.') + 1);
    List<String> endings = new ArrayList<>();
    List<String> keys = new ArrayList<>();
    for (Key key : values()) {
      if (key.isOfGuard()) {
        endings.add(key.spelling.substring(ANY_GUARD.length()));
      } else {
        keys.add(key.spelling);
      }
    }
    String ending = Spelling.nearest(last, endings);
    if (guard.isEmpty() && Spelling.lower(written).startsWith(GUARD)) {
      return Spelling.isNear(last, ending) ? ANY_GUARD + ending : COLUMN.spelledFor(last);
    }
    String general = Spelling.nearest(written, keys);
    if (Spelling.isNear(written, general)) {
      return general;
    }
    if (keys.contains(Spelling.lower(last))) {
      return Spelling.lower(last);
    }
    if (guard.isEmpty()) {
      return Spelling.isNear(last, ending) ? ANY_GUARD + ending : general;
    }
    return GUARD + guard + "." + ending;
  }

  private static String middle(String written) {
    int first = written.indexOf('.');
    int last = written.lastIndexOf('.');
    return first < last ? written.substring(first + 1, last) : "";
  }

  boolean isOfGuard() {
    return spelling.startsWith(ANY_GUARD);
  }

  String spelledFor(String guard) {
    return isOfGuard() ? GUARD + guard + "." + spelling.substring(ANY_GUARD.length()) : spelling;
  }
}
