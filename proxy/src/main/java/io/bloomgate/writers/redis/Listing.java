package io.bloomgate.writers.redis;

import io.bloomgate.filter.KeyHash;
import io.bloomgate.key.Keys;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A filter's entry in the {@link Directory}: all that a process must know to use it. */
public final class Listing {
  /**
   * Raise it with any change to the names, the bits, the signals, a key encoder or the key hash.
   */
  public static final int VERSION = 1;

  public static final String BITMAP = "bitmap";
  public static final String BLOOM = "bloom";

  /**
   * Values of each type that has a key encoder, with the letters that encoders tell apart or merge.
   */
  private static final Object[] SAMPLES = {
    "Ann@Example.com",
    "a b ",
    "Éñ",
    "İß",
    "Øæ",
    "Ж中😀",
    "42",
    42L,
    new UUID(1, 2),
    new byte[] {1, 0}
  };

  public final long id;
  public final String kind;
  public final long capacity;
  public final double rate;

  /** The size of a bitmap, and how many of its bits a key sets. */
  public final long bytes;

  public final int hashes;

  /**
   * The server's replication id when the filter was created. A restart or a failover changes it.
   */
  public final String lineage;

  /** A digest of what its writers must agree on: the rate, and how values become keys. */
  public final long terms;

  public Listing(
      long id,
      String kind,
      long capacity,
      double rate,
      long bytes,
      int hashes,
      String lineage,
      long terms) {
    this.id = id;
    this.kind = kind;
    this.capacity = capacity;
    this.rate = rate;
    this.bytes = bytes;
    this.hashes = hashes;
    this.lineage = lineage;
    this.terms = terms;
  }

  /**
   * A digest of how values become keys. A process that encodes them differently would add keys that
   * no other process looks up.
   */
  public static long termsOf(String column, Keys keys) {
    StringBuilder terms = new StringBuilder(column);
    for (Object sample : SAMPLES) {
      keys.ofWrite(sample, terms.append(' ')::append);
    }
    return KeyHash.of(terms.toString());
  }

  /** Returns null for an entry that this release did not write. */
  public static @Nullable Listing parse(String name, String entry) {
    String[] parts = entry.split(" ", -1);
    try {
      Listing listing =
          new Listing(
              Long.parseUnsignedLong(name, 16),
              parts[0],
              Long.parseLong(parts[1]),
              Double.parseDouble(parts[2]),
              Long.parseLong(parts[3]),
              Integer.parseInt(parts[4]),
              parts[5],
              Long.parseLong(parts[6]));
      boolean known = listing.kind.equals(BITMAP) || listing.kind.equals(BLOOM);
      return known && listing.bytes > 0 && listing.hashes > 0 ? listing : null;
    } catch (NumberFormatException | IndexOutOfBoundsException e) {
      return null;
    }
  }

  /**
   * Whether the filter also has the extra keys of each row, and {@link PendingRows}. Its id is then
   * even and its terms cover all the keys. The first release, whose ids are odd, knows of neither;
   * it cannot agree with those terms, so it never writes to such a filter or answers from it.
   */
  boolean isExtended() {
    return (id & 1) == 0;
  }

  public String name() {
    return Long.toHexString(id);
  }

  public String entry() {
    return kind + " " + capacity + " " + rate + " " + bytes + " " + hashes + " " + lineage + " "
        + terms;
  }
}
