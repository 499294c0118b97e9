package io.bloomgate.key;

import io.bloomgate.filter.KeyHash;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A native UUID type. Only the canonical spelling is read; servers differ on the others. */
public final class UuidEncoder implements KeyEncoder {
  /** MariaDB may store the nil UUID for a NULL, or for a value that it rejects. */
  private static final long NIL = KeyHash.of(0, 0);

  @Override
  public long ofLookup(@Nullable Object value, boolean caseFolded) {
    long key = caseFolded ? 0 : key(value);
    return key == NIL ? 0 : key;
  }

  @Override
  public boolean ofWrite(@Nullable Object value, LongConsumer keys) {
    long key = key(value);
    if (key != 0) {
      keys.accept(key);
    }
    return key != 0 || value == null;
  }

  @Override
  public long ofStored(ResultSet row, int column) throws SQLException {
    Object value = row.getObject(column);
    long key = key(value == null || value instanceof UUID ? value : row.getString(column));
    if (key == 0 && value != null) {
      throw new SQLException("The driver returned a UUID in a form that Bloomgate cannot read");
    }
    return key;
  }

  /** MariaDB's binlog leaves out trailing zero bytes. */
  @Override
  public long ofLogged(Object value) {
    if (value instanceof String) {
      return key(UUID.fromString((String) value));
    }
    ByteBuffer bytes = ByteBuffer.wrap(Arrays.copyOf((byte[]) value, 2 * Long.BYTES));
    return KeyHash.of(bytes.getLong(), bytes.getLong());
  }

  private static long key(@Nullable Object value) {
    if (value instanceof UUID) {
      UUID uuid = (UUID) value;
      return KeyHash.of(uuid.getMostSignificantBits(), uuid.getLeastSignificantBits());
    }
    return value instanceof String && ((String) value).length() == 36 ? parse((String) value) : 0;
  }

  private static long parse(String text) {
    long high = 0;
    long low = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean dash = i == 8 || i == 13 || i == 18 || i == 23;
      if (dash ? c != '-' : c > 'f' || Character.digit(c, 16) < 0) {
        return 0;
      }
      if (!dash) {
        high = (high << 4) | (low >>> 60);
        low = (low << 4) | Character.digit(c, 16);
      }
    }
    return KeyHash.of(high, low);
  }

  @Override
  public boolean isZero(Object value) {
    return key(value) == NIL;
  }

  @Override
  public long zeroKey() {
    return NIL;
  }
}
