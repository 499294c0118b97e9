package io.bloomgate.key;

import io.bloomgate.filter.KeyHash;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Integers of any width and sign. */
public class IntegerEncoder implements KeyEncoder {
  private static final Pattern CANONICAL = Pattern.compile("0|-?[1-9][0-9]{0,19}");

  /** Beyond this many digits MySQL reads a decimal as a double. */
  private static final int EXACT_DIGITS = 30;

  private final int bits;
  private final boolean unsigned;
  private final boolean nullMayStoreZero;

  public IntegerEncoder(int bits, boolean unsigned, boolean nullMayStoreZero) {
    this.bits = bits;
    this.unsigned = unsigned;
    this.nullMayStoreZero = nullMayStoreZero;
  }

  /** Text and fractions pass: on MySQL 'abc' finds 0, and on MariaDB 1.4 may find 1. */
  @Override
  public long ofLookup(@Nullable Object value, boolean caseFolded) {
    long key = caseFolded ? 0 : key(value);
    return nullMayStoreZero && key == KeyHash.of(0L) ? 0 : key;
  }

  /** A fraction is rounded by rules that differ, and MySQL may clamp what is out of range. */
  @Override
  public boolean ofWrite(@Nullable Object value, LongConsumer keys) {
    boolean digits = value instanceof String && CANONICAL.matcher((String) value).matches();
    long key = key(digits ? new BigInteger(String.valueOf(value)) : value);
    if (key != 0) {
      keys.accept(key);
    }
    return key != 0 || value == null;
  }

  @Override
  public long ofStored(ResultSet row, int column) throws SQLException {
    if (unsigned && bits == Long.SIZE) {
      String digits = row.getString(column);
      return digits == null ? 0 : KeyHash.of(Long.parseUnsignedLong(digits));
    }
    long number = row.getLong(column);
    return number == 0 && row.wasNull() ? 0 : KeyHash.of(number);
  }

  /** The binlog does not say whether a number has a sign, and is read as if it had. */
  @Override
  public long ofLogged(Object value) {
    long number =
        value instanceof String ? Long.parseLong((String) value) : ((Number) value).longValue();
    return KeyHash.of(unsigned ? number & (-1L >>> (Long.SIZE - bits)) : number);
  }

  /** The key of a whole number that the column can hold, or 0. */
  long key(@Nullable Object value) {
    if (value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte) {
      long number = ((Number) value).longValue();
      int length = Long.SIZE - Long.numberOfLeadingZeros(number < 0 ? ~number : number);
      return fits(number < 0, length) ? KeyHash.of(number) : 0;
    }
    if (value instanceof BigInteger) {
      BigInteger number = (BigInteger) value;
      return fits(number.signum() < 0, number.bitLength()) ? KeyHash.of(number.longValue()) : 0;
    }
    return value instanceof BigDecimal && isWhole((BigDecimal) value)
        ? key(((BigDecimal) value).toBigInteger())
        : 0;
  }

  private boolean fits(boolean negative, int bitLength) {
    return unsigned ? !negative && bitLength <= bits : bitLength < bits;
  }

  /** A negative scale may be sent as 1E+3, which MySQL reads as a double. */
  private static boolean isWhole(BigDecimal number) {
    return number.scale() >= 0
        && number.scale() <= EXACT_DIGITS
        && number.precision() <= EXACT_DIGITS
        && number.stripTrailingZeros().scale() <= 0;
  }

  @Override
  public boolean isZero(Object value) {
    return key(value) == zeroKey();
  }

  @Override
  public long zeroKey() {
    return KeyHash.of(0L);
  }
}
