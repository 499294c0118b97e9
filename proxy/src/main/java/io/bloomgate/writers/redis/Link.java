package io.bloomgate.writers.redis;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way to the primary that holds one column's keys at present. */
public final class Link {
  /** The timeout for a trip that the application waits for. */
  public static final int QUICK = Wire.QUICK;

  /** For allocating and uploading a filter. */
  public static final int PATIENT = 5_000;

  /** Begins the name of each of the column's keys. */
  final String prefix;

  private final Primaries primaries;
  private final int slot;

  Link(Primaries primaries, String column) {
    this.primaries = primaries;
    // A cluster places a key by what stands between its first braces.
    String tag = column.replace('}', '_');
    boolean sharded = primaries.isCluster();
    prefix = "bloomgate:" + Listing.VERSION + ":" + (sharded ? "{" + tag + "}" : column);
    slot = sharded ? Server.slotOf(tag) : 0;
  }

  int database() {
    return primaries.database();
  }

  /** Why every trip fails at once, or null. */
  public @Nullable RedisFailure outage() {
    return primaries.outage(slot);
  }

  /** Makes one round trip, and returns the server's lineage (its replication id). */
  public String send(int timeoutMillis, List<Command> commands) {
    String lineage = primaries.of(slot).send(timeoutMillis, commands);
    for (Command command : commands) {
      if (command.wasMisdirected()) {
        primaries.doubt();
      }
    }
    return lineage;
  }

  public String send(Command... commands) {
    return send(QUICK, Arrays.asList(commands));
  }

  @Override
  public String toString() {
    return primaries.of(slot).address.toString();
  }
}
