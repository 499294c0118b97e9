package io.bloomgate.writers.redis;

import io.bloomgate.dialect.Scan;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * A filter of RedisBloom's {@code BF.*} commands. Those call every key of a lost filter absent, so
 * each lookup also asks for canary keys that were added at its creation. Writes never create it.
 */
public final class BloomStore extends Store {
  /** A filter that somebody else made under this name could claim one or two by chance. */
  private static final int CANARIES = 4;

  private static final long MAX_CAPACITY = 1L << 30;

  private final Object[] canaries = new Object[CANARIES];

  public BloomStore(String directory, Listing listing) {
    super(directory, listing);
    Arrays.setAll(canaries, n -> Command.bytes(listing.name() + "." + n));
  }

  private byte[] item(long key) {
    return ByteBuffer.allocate(Long.BYTES).putLong(key ^ listing.id).array();
  }

  @Override
  public List<Command> creation() {
    long capacity = Math.min(listing.capacity, MAX_CAPACITY);
    return Arrays.asList(
        new Command("BF.RESERVE", key, listing.rate, capacity),
        renewal(),
        insertion(CANARIES).with(canaries));
  }

  /** A full filter puts an error inside the reply, and may cut it short. */
  private Command insertion(int items) {
    return new Command("BF.INSERT", key, "NOCREATE", "ITEMS")
        .expecting(sent -> sent.list().stream().filter(Long.class::isInstance).count() == items);
  }

  @Override
  public Command addition(long[] keys, int from, int to) {
    Command command = insertion(to - from);
    for (int i = from; i < to; i++) {
      command.arguments.add(item(keys[i]));
    }
    return command;
  }

  @Override
  public Command question(long[] keys) {
    Command command = new Command("BF.MEXISTS", key).with(canaries);
    for (long asked : keys) {
      command.arguments.add(item(asked));
    }
    return command.expecting(sent -> allAre(1, sent, 0, CANARIES));
  }

  @Override
  public boolean lacksAll(Command question, int keys) {
    return allAre(0, question, CANARIES, CANARIES + keys);
  }

  private static boolean allAre(long value, Command sent, int from, int to) {
    for (int i = from; i < to; i++) {
      if (!sent.has(i, value)) {
        return false;
      }
    }
    return true;
  }

  @Override
  List<Command> announcePendingRows() {
    return Collections.emptyList();
  }

  @Override
  boolean mayHavePendingRows(Command question) {
    return listing.isExtended();
  }

  @Override
  public Command census() {
    return new Command("BF.INFO", key);
  }

  @Override
  public long keys(Command census) {
    return Math.max(0, figure(census, "Number of items inserted") - CANARIES);
  }

  @Override
  public long sizeInBytes(Command census) {
    return figure(census, "Size");
  }

  private static long figure(Command census, String label) {
    List<?> pairs = census.list();
    for (int i = 0; i + 1 < pairs.size(); i += 2) {
      if (Command.text(pairs.get(i)).equals(label) && pairs.get(i + 1) instanceof Long) {
        return (Long) pairs.get(i + 1);
      }
    }
    return 0;
  }

  /** The configured rate, since the server reports no measured one. */
  @Override
  public double falsePositiveRate(long keys) {
    return listing.rate;
  }

  @Override
  public void load(Link link, Scan scan) throws SQLException {
    scan.into(
        (keys, count) -> {
          List<Command> commands = new ArrayList<>();
          addTo(commands, keys, count);
          send(link, Link.PATIENT, commands);
        });
  }
}
