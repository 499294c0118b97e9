package io.bloomgate.sql;

import static io.bloomgate.sql.Span.require;

import io.bloomgate.sql.Syntax.Family;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the type of a cast, and knows which values some types leave as they are. */
final class Casts {
  /**
   * A cast to any other type, such as a time or a catalog name, may give another result each time.
   */
  private static final Set<String> STEADY_TYPES =
      Words.of(
          "BIGINT BIT BOOL BOOLEAN CHAR CHARACTER DECIMAL DOUBLE FLOAT INT INT2 INT4 INT8 INTEGER",
          "NUMERIC REAL SIGNED SMALLINT TEXT TINYINT UNSIGNED UUID VARCHAR");

  private static final Pattern PLAIN_UUID =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  private static final Pattern LENGTH = Pattern.compile("[0-9]{1,10}");

  private Casts() {}

  /** Takes a type and applies it to the operand. */
  static Term read(Term operand, Span sql) {
    String type = sql.is(0, Lexed.Kind.WORD) ? sql.copy().spelling() : "";
    if (sql.path().size() > 1) {
      type = "";
    }
    if (sql.accept("VARYING") && (type.equals("CHARACTER") || type.equals("CHAR"))) {
      type = "VARCHAR";
    }
    sql.acceptAny("PRECISION", "INTEGER");
    long length = Long.MAX_VALUE;
    if (sql.startsWith("(")) {
      length = length(sql.inside());
    }
    if (sql.acceptAny("WITH", "WITHOUT")) {
      sql.expect("TIME", "ZONE");
    }
    boolean array = sql.accept("[", "]") || sql.accept("ARRAY");
    if (operand.kind == Term.Kind.NULL) {
      return operand;
    }
    Predicate<Object> element = keptBy(type, length, sql.tokens.family);
    Predicate<Object> kept =
        array && element != null
            ? value ->
                value instanceof List
                    && ((List<?>) value)
                        .stream().allMatch(each -> each == null || element.test(each))
            : element;
    Value cast = kept == null || operand.value == null ? null : operand.value.castTo(kept);
    if (cast != null) {
      return Term.value(cast, operand.unsteady);
    }
    return Term.of(
        STEADY_TYPES.contains(type) && !array ? Term.Kind.PURE : Term.Kind.VARYING, operand);
  }

  /** Negative when it cannot be read. */
  private static long length(Span inside) {
    String first = inside.copy().spelling();
    boolean plain = inside.size() == 1 && LENGTH.matcher(first).matches();
    do {
      require(inside.is(0, Lexed.Kind.NUMBER));
      inside.skip();
    } while (inside.accept(","));
    inside.expectEnd();
    return plain ? Long.parseLong(first) : -1;
  }

  private static @Nullable Predicate<Object> keptBy(String type, long length, Family family) {
    if (family == Family.MYSQL || length < 0) {
      return null; // MySQL's cast brings the connection's collation into a comparison.
    }
    switch (type) {
      case "TEXT":
      case "VARCHAR":
        return value -> value instanceof String && ((String) value).length() <= length;
      case "SMALLINT":
      case "INT2":
        return integersUpTo(Short.MAX_VALUE);
      case "INT":
      case "INTEGER":
      case "INT4":
        return integersUpTo(Integer.MAX_VALUE);
      case "BIGINT":
      case "INT8":
        return integersUpTo(Long.MAX_VALUE);
      case "UUID":
        // H2 would go on to compare a text column as UUIDs, in which case does not count.
        boolean text = family == Family.POSTGRESQL;
        return value ->
            value instanceof UUID
                || (text
                    && value instanceof String
                    && PLAIN_UUID.matcher((String) value).matches());
      default:
        return null;
    }
  }

  private static Predicate<Object> integersUpTo(long max) {
    return value ->
        (value instanceof Long
                || value instanceof Integer
                || value instanceof Short
                || value instanceof Byte)
            && ((Number) value).longValue() <= max
            && ((Number) value).longValue() >= -max - 1;
  }
}
