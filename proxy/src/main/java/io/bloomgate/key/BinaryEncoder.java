package io.bloomgate.key;

import io.bloomgate.filter.KeyHash;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Byte strings. Trailing zero bytes go, because BINARY(n) pads with them. */
public final class BinaryEncoder implements KeyEncoder {
  private final long maxBytes;

  /** A limit of 0 is none. */
  public BinaryEncoder(long maxBytes) {
    this.maxBytes = maxBytes == 0 ? Long.MAX_VALUE : maxBytes;
  }

  /** H2 fails on an over-long value where the others find nothing. */
  @Override
  public long ofLookup(@Nullable Object value, boolean caseFolded) {
    return value instanceof byte[] && !caseFolded && ((byte[]) value).length <= maxBytes
        ? key((byte[]) value)
        : 0;
  }

  @Override
  public boolean ofWrite(@Nullable Object value, LongConsumer keys) {
    if (!(value instanceof byte[])) {
      return value == null;
    }
    long key = key((byte[]) value);
    if (key != 0) {
      keys.accept(key);
    }
    return true;
  }

  @Override
  public long ofStored(ResultSet row, int column) throws SQLException {
    byte[] bytes = row.getBytes(column);
    return bytes == null ? 0 : key(bytes);
  }

  /** PostgreSQL writes a backslash, an x and two hexadecimal digits a byte. */
  @Override
  public long ofLogged(Object value) {
    if (value instanceof byte[]) {
      return key((byte[]) value);
    }
    String hex = (String) value;
    byte[] bytes = new byte[hex.length() / 2 - 1];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) Integer.parseInt(hex.substring(2 * i + 2, 2 * i + 4), 16);
    }
    return key(bytes);
  }

  /**
   * The key of the part that fits. A value of all zeros has no key: MySQL may store them for a
   * NULL.
   */
  private long key(byte[] bytes) {
    int end = (int) Math.min(bytes.length, maxBytes);
    while (end > 0 && bytes[end - 1] == 0) {
      end--;
    }
    long key = end;
    long word = 0;
    for (int i = 0; i < end; i++) {
      word = (word << 8) | (bytes[i] & 0xFF);
      if (i % Long.BYTES == Long.BYTES - 1 || i == end - 1) {
        key = KeyHash.of(key, word);
      }
    }
    return key;
  }
}
