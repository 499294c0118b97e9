package io.bloomgate.key;

import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns a column's values into filter keys. Values that the database calls equal get the same key;
 * others may.
 */
public interface Keys {
  /**
   * Returns the key of every row that this value could find, or 0 if the database must be asked.
   *
   * @param caseFolded the comparison has {@code lower} or {@code upper} on either side
   */
  long ofLookup(@Nullable Object value, boolean caseFolded);

  /** Emits every key that the stored value may have. Returns false if that cannot be told. */
  boolean ofWrite(@Nullable Object value, LongConsumer keys);
}
