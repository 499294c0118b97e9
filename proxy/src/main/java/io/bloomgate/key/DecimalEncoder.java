package io.bloomgate.key;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A decimal column. Only its whole numbers have keys, since only those are looked up. */
public final class DecimalEncoder extends IntegerEncoder {
  /** More than any server's decimal needs. */
  private static final int BITS = 512;

  private final @Nullable BigDecimal limit;

  /** Takes the digits before the point, or a negative number if there is no limit. */
  public DecimalEncoder(int wholeDigits, boolean unsigned, boolean nullMayStoreZero) {
    super(BITS, unsigned, nullMayStoreZero);
    limit = wholeDigits < 0 ? null : BigDecimal.TEN.pow(wholeDigits);
  }

  /** MySQL may clamp a number that does not fit. */
  @Override
  public boolean ofWrite(@Nullable Object value, LongConsumer keys) {
    return super.ofWrite(value, keys)
        && (value == null
            || limit == null
            || new BigDecimal(value.toString()).abs().compareTo(limit) < 0);
  }

  @Override
  public long ofStored(ResultSet row, int column) throws SQLException {
    String text = row.getString(column);
    return text == null ? 0 : ofLogged(text);
  }

  @Override
  public long ofLogged(Object value) {
    try {
      return key(new BigDecimal(value.toString()).toBigIntegerExact());
    } catch (NumberFormatException | ArithmeticException e) {
      return 0; // NaN, infinity or a fraction, which no whole number equals.
    }
  }
}
