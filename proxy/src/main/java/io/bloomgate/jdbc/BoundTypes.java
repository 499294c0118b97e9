package io.bloomgate.jdbc;

import io.bloomgate.dialect.Trait;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Date;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Which bindings reach the database with their value unchanged, and a number for each kind. */
final class BoundTypes {
  /** The ways to bind a value of one class, which a driver may send as different types. */
  enum Way {
    SETTER,
    VARIANT,
    OBJECT,
    TYPED_OBJECT
  }

  /** Longer ones are no keys, and not worth copying. */
  private static final int MAX_BYTES = 256;

  private static final List<Class<?>> KNOWN =
      Arrays.asList(
          Void.class,
          String.class,
          Long.class,
          Integer.class,
          Short.class,
          Byte.class,
          Boolean.class,
          Double.class,
          Float.class,
          BigDecimal.class,
          BigInteger.class,
          UUID.class,
          byte[].class,
          Timestamp.class,
          Date.class,
          Instant.class,
          LocalDate.class,
          LocalDateTime.class,
          OffsetDateTime.class);

  private BoundTypes() {}

  /** Returns zero for a value that cannot be followed. */
  @SuppressWarnings("EnumOrdinal") // the number never leaves this JVM
  static int of(@Nullable Object value, Way way, int sqlType) {
    int known = KNOWN.indexOf(value == null ? Void.class : value.getClass());
    if (known < 0 || (value instanceof byte[] && ((byte[]) value).length > MAX_BYTES)) {
      return 0;
    }
    return (sqlType << 10) | (way.ordinal() << 8) | (known + 4);
  }

  /** Copies a mutable value, since the application may change it after binding it. */
  @SuppressWarnings("JavaUtilDate")
  static @Nullable Object frozen(@Nullable Object value) {
    if (value instanceof byte[] && ((byte[]) value).length <= MAX_BYTES) {
      return ((byte[]) value).clone();
    }
    return value instanceof java.util.Date ? ((java.util.Date) value).clone() : value;
  }

  /** Whether {@code setObject} with this target type sends the value as it is. */
  static boolean isUnconverted(@Nullable Object value, int sqlType, Set<Trait> traits) {
    switch (sqlType) {
      case Types.CHAR:
      case Types.VARCHAR:
      case Types.LONGVARCHAR:
        return value == null || value instanceof String;
      case Types.NCHAR:
      case Types.NVARCHAR:
      case Types.LONGNVARCHAR:
        return value == null || (value instanceof String && isNational((String) value, traits));
      case Types.OTHER:
        return value == null
            || (value instanceof UUID && traits.contains(Trait.OTHER_TYPE_TAKES_UUID))
            || (value instanceof String && traits.contains(Trait.OTHER_TYPE_TAKES_TEXT));
      case Types.BIGINT:
        return value == null || value instanceof Long || value instanceof Integer;
      case Types.INTEGER:
        return value == null || value instanceof Integer || value instanceof Short;
      case Types.SMALLINT:
        return value == null || value instanceof Short;
      case Types.NUMERIC:
      case Types.DECIMAL:
        return value == null || value instanceof Long || value instanceof Integer;
      case Types.BOOLEAN:
      case Types.BIT:
        return value == null || value instanceof Boolean;
      case Types.BINARY:
      case Types.VARBINARY:
        return value == null || value instanceof byte[];
      case Types.DATE:
      case Types.TIMESTAMP:
      case Types.TIMESTAMP_WITH_TIMEZONE:
        return value == null || value instanceof java.util.Date || value instanceof Temporal;
      default:
        return value == null;
    }
  }

  /**
   * Whether {@code setNString} sends the text unchanged. MySQL turns characters that its national
   * character set lacks into question marks.
   */
  static boolean isNational(@Nullable String text, Set<Trait> traits) {
    return text == null
        || !traits.contains(Trait.NATIONAL_TEXT_IS_NARROW)
        || text.chars().noneMatch(c -> Character.isSurrogate((char) c));
  }

  static boolean isArray(@Nullable Object value) {
    return value instanceof java.sql.Array
        || value instanceof Object[]
        || value instanceof long[]
        || value instanceof int[];
  }

  /**
   * Binds a list of the elements, with a type for each kind of array. Null if they cannot be read.
   */
  static Bindings.@Nullable Bound ofArray(@Nullable Object array, Bindings.Setter setter) {
    try {
      Object elements =
          array instanceof java.sql.Array ? ((java.sql.Array) array).getArray() : array;
      if (elements == null || !elements.getClass().isArray()) {
        return null;
      }
      List<@Nullable Object> values = new ArrayList<>();
      for (int i = 0; i < java.lang.reflect.Array.getLength(elements); i++) {
        values.add(frozen(java.lang.reflect.Array.get(elements, i)));
      }
      String kind =
          elements.getClass().getName()
              + (array instanceof java.sql.Array ? ((java.sql.Array) array).getBaseTypeName() : "");
      return new Bindings.Bound(values, kind.hashCode() | Integer.MIN_VALUE, setter);
    } catch (SQLException | RuntimeException e) {
      return null;
    }
  }
}
