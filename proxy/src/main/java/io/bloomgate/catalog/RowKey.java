package io.bloomgate.catalog;

import io.bloomgate.filter.KeyHash;
import io.bloomgate.key.KeyEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One way to make a filter key from a row: from one column, or from several together. */
public final class RowKey {
  /**
   * Stands for NULL in a key of several columns, and for the zero or empty value that MySQL may
   * store instead.
   */
  public static final long EMPTY = 1;

  public final List<Attribute> parts;

  /**
   * Whether it comes on top of the guard's first key. A filter may lack these and still serve the
   * first: one that a process of an earlier release writes to, for instance.
   */
  public final boolean isExtra;

  private final KeyEncoder[] encoders;

  RowKey(List<Attribute> parts, List<KeyEncoder> encoders, boolean isExtra) {
    this.parts = parts;
    this.encoders = encoders.toArray(new KeyEncoder[0]);
    this.isExtra = isExtra;
  }

  public KeyEncoder encoder(int part) {
    return encoders[part];
  }

  /** Adds one part's key to those of the parts before it. Start with 0. */
  public long combine(long before, int part, long key) {
    if (encoders.length == 1) {
      return key;
    }
    return KeyHash.of(before, key == 0 || key == encoders[part].zeroKey() ? EMPTY : key);
  }

  /** The key of one part of a lookup, or 0 if the database must be asked. */
  public long ofLookup(int part, @Nullable Object value, boolean caseFolded) {
    KeyEncoder encoder = encoders[part];
    long key = encoder.ofLookup(value, caseFolded);
    return key == 0 && encoders.length > 1 && value != null && !caseFolded && encoder.isZero(value)
        ? EMPTY
        : key;
  }
}
