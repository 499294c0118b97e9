package io.bloomgate.jdbc;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The ways to read a value whose results are learned, so that each conversion is the driver's. */
enum Getter {
  STRING(null),
  BOOLEAN(null),
  BYTE(null),
  SHORT(null),
  INT(null),
  LONG(null),
  FLOAT(null),
  DOUBLE(null),
  BIG_DECIMAL(null),
  OBJECT(null),
  TIMESTAMP(null),
  DATE(null),
  AS_STRING(String.class),
  AS_BOOLEAN(Boolean.class),
  AS_SHORT(Short.class),
  AS_INTEGER(Integer.class),
  AS_LONG(Long.class),
  AS_DOUBLE(Double.class),
  AS_BIG_DECIMAL(BigDecimal.class),
  AS_BIG_INTEGER(BigInteger.class),
  AS_UUID(UUID.class),
  AS_LOCAL_DATE(LocalDate.class),
  AS_LOCAL_DATE_TIME(LocalDateTime.class),
  AS_OFFSET_DATE_TIME(OffsetDateTime.class);

  private static final Getter[] ALL = values();

  private final @Nullable Class<?> type;

  Getter(@Nullable Class<?> type) {
    this.type = type;
  }

  /** The getter for {@code getObject(column, type)}, if there is one. */
  static @Nullable Getter as(Class<?> type) {
    for (Getter getter : ALL) {
      if (type != null && getter.type == type) {
        return getter;
      }
    }
    return null;
  }

  /** Only conversions that are likely to work are tried, since H2 logs each one that does not. */
  boolean suits(@Nullable Object value) {
    if (value == null || this == OBJECT || this == STRING || this == AS_STRING) {
      return true;
    }
    boolean numeric = this != TIMESTAMP && this != DATE && compareTo(AS_UUID) < 0;
    return numeric && !(value instanceof String);
  }

  @Nullable Object read(ResultSet result, int column) throws SQLException {
    switch (this) {
      case STRING:
        return result.getString(column);
      case BOOLEAN:
        return result.getBoolean(column);
      case BYTE:
        return result.getByte(column);
      case SHORT:
        return result.getShort(column);
      case INT:
        return result.getInt(column);
      case LONG:
        return result.getLong(column);
      case FLOAT:
        return result.getFloat(column);
      case DOUBLE:
        return result.getDouble(column);
      case BIG_DECIMAL:
        return result.getBigDecimal(column);
      case OBJECT:
        return result.getObject(column);
      case TIMESTAMP:
        return result.getTimestamp(column);
      case DATE:
        return result.getDate(column);
      default:
        return result.getObject(column, type);
    }
  }
}
