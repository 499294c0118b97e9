package io.bloomgate.writers.redis;

import io.bloomgate.guard.KeySink;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;

/**
 * The bits of one filter in Redis, as the commands that read and write them. Each command expects a
 * reply that proves the filter intact, because Redis reports a lost one as empty.
 */
public abstract class Store {
  public interface Scan {
    void into(KeySink batches) throws SQLException;
  }

  /** A filter that no process renews expires after this long. */
  public static final int EXPIRY_MILLIS = 60_000;

  private static final int KEYS_PER_COMMAND = 1024;

  public final Listing listing;
  public final byte[] key;

  /** The keys of {@link PendingRows} and of {@link Vouching}. */
  final byte[] pendingKey;

  final byte[] requestsKey;

  public Store(String directory, Listing listing) {
    this.listing = listing;
    key = Command.bytes(directory + ":" + listing.name());
    pendingKey = Command.bytes(Command.text(key) + ":pending");
    requestsKey = Command.bytes(Command.text(key) + ":requests");
  }

  public abstract List<Command> creation();

  public abstract Command addition(long[] keys, int from, int to);

  public abstract Command question(long[] keys);

  /** Reads the confirmed reply to a lookup of that many keys. */
  public abstract boolean lacksAll(Command question, int keys);

  /** Makes {@link #mayHavePendingRows} true from now on. */
  abstract List<Command> announcePendingRows();

  /** Reads the confirmed reply to a lookup. While it is false, lookups save a command. */
  abstract boolean mayHavePendingRows(Command question);

  public abstract Command census();

  /** Reads the number of keys from the confirmed reply to {@link #census}. */
  public abstract long keys(Command census);

  public abstract long sizeInBytes(Command census);

  public abstract double falsePositiveRate(long keys);

  /** Adds all the keys of a scan, or throws. */
  public abstract void load(Link link, Scan scan) throws SQLException;

  public void addTo(List<Command> commands, long[] keys, int count) {
    for (int from = 0; from < count; from += KEYS_PER_COMMAND) {
      commands.add(addition(keys, from, Math.min(count, from + KEYS_PER_COMMAND)));
    }
  }

  public final Command renewal() {
    return new Command("PEXPIRE", key, EXPIRY_MILLIS);
  }

  /** Makes one round trip, and throws unless all of it reached this very filter. */
  public final void send(Link link, int timeoutMillis, List<Command> commands) {
    confirm(link.send(timeoutMillis, commands), commands);
  }

  public final void send(Link link, int timeoutMillis, Command... commands) {
    send(link, timeoutMillis, Arrays.asList(commands));
  }

  public final void confirm(String lineage, List<Command> commands) {
    if (!lineage.equals(listing.lineage)) {
      throw RedisFailure.passing("Redis has restarted or failed over; the filter is built again");
    }
    commands.forEach(Command::confirm);
  }

  /** The finaliser of SplitMix64, which makes each filter err on other keys. */
  public static long mix(long value) {
    long mixed = (value ^ value >>> 30) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ mixed >>> 27) * 0x94D049BB133111EBL;
    return mixed ^ mixed >>> 31;
  }
}
