package io.bloomgate.writers.redis;

import io.bloomgate.config.Settings;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Tries out the Redis of {@code writers = redis}, for the {@code check} command. */
public final class RedisCheck {
  private RedisCheck() {}

  /** One thing that was found out. */
  public static final class Finding {
    /** Whether it keeps the guards from answering. */
    public final boolean isFault;

    /** What was found and what to do about it, without credentials. */
    public final String text;

    public Finding(boolean isFault, String text) {
      this.isFault = isFault;
      this.text = text;
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /**
   * Builds, asks and removes a small filter of its own. Never throws, and returns at least one
   * finding.
   */
  public static List<Finding> run(Settings settings) {
    Primaries primaries = new Primaries(settings.redisUrl());
    Link link = new Link(primaries, "check");
    List<Finding> findings = new ArrayList<>();
    try {
      primaries.mend();
      findings.add(tryFilter(link));
      Command memory = new Command("INFO", "memory");
      link.send(memory);
      String policy = Wire.field(memory.text(), "maxmemory_policy:");
      if (policy != null
          && !policy.equals("noeviction")
          && !memory.text().contains("\nmaxmemory:0\r")) {
        findings.add(
            new Finding(
                false,
                "Redis may evict a filter, which costs a rebuild each time; keep it below its"
                    + " maxmemory, or set maxmemory-policy to noeviction"));
      }
    } catch (RedisFailure | SQLException e) {
      findings.add(new Finding(true, String.valueOf(e.getMessage())));
    } finally {
      primaries.close();
    }
    return findings;
  }

  private static Finding tryFilter(Link link) throws SQLException {
    Directory directory = new Directory(link);
    long[] keys = {1, 2};
    Store store = directory.create(1024, 0.01, Long.MAX_VALUE, 0, true);
    try {
      directory.list(store);
      directory.read();
      store.load(link, batches -> batches.addAll(keys, 1));
      Command question = store.question(keys);
      store.send(
          link,
          Link.QUICK,
          store.addition(keys, 1, 2),
          question,
          store.census(),
          new PendingRows(store).lowest());
      if (store.lacksAll(question, keys.length)) {
        throw RedisFailure.lostFilter();
      }
      store.send(link, Link.QUICK, new Command("DEL", store.key));
    } finally {
      directory.destroy(store);
    }
    String kind = store instanceof BloomStore ? "with its BF.* commands" : "as bitmaps";
    return new Finding(false, "Redis at " + link + " can hold the filters, " + kind);
  }
}
