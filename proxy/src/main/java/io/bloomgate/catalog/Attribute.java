package io.bloomgate.catalog;

import io.bloomgate.key.KeyEncoder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One column of a table. A vendor describes it, and {@code ColumnReader} adds what follows from
 * that.
 */
public final class Attribute {
  public final String name;
  public final String type;

  /** The most characters or bytes that it stores; 0 for no limit. */
  public long length;

  /** Whatever decides its equality besides the type. */
  public String collation = "";

  /** Whether an INSERT without a column list gives it a value. */
  public boolean visible = true;

  /** Whether columns that the account cannot see stand before it. */
  public boolean afterHidden;

  public boolean plainText;
  public boolean hasDefault;
  public boolean defaultOnNull;

  /** Whether its default calls a function, as that of a generated UUID does. */
  public boolean defaultVaries;

  /** The vendor's name for the sequence or counter that gives it rising ids, or null. */
  public @Nullable String generator;

  /**
   * For a generated column, its expression. Empty for one that any update may set, as with ON
   * UPDATE. Otherwise null.
   */
  public @Nullable String computation;

  /** Whether it holds text, under any character set. */
  public boolean text;

  /** For a decimal: the digits before the point, or -1 if there is no limit. */
  public int wholeDigits = -1;

  /** Its index among the columns that the account sees. */
  public int index;

  /** Its index in an INSERT without a column list, or -1 if that is not certain. */
  public int position = -1;

  /** Whether an INSERT stores what its statement does not show, as when a trigger assigns it. */
  public boolean computedOnInsert;

  /** The {@link #bit}s of the columns whose update may make the database change this one. */
  public long changesWith;

  /** Makes the keys of its values; null unless it is part of a guarded key. */
  public @Nullable KeyEncoder encoder;

  /**
   * Tells the values by which a row can be found again; null if the column cannot serve for that.
   */
  @Nullable KeyEncoder naming;

  /** Whether a foreign key's action gives it new values. */
  public boolean cascaded;

  /** Its index in the rows of a binlog. */
  public int ordinal;

  /** Whether a change log leaves out the values that the database computes for it. */
  public boolean computedUnlogged;

  /** Whether a change log leaves out the rows that a foreign key's action changes. */
  public boolean cascadeUnlogged;

  /** Whether it is stored in a form that makes the table's binlog rows unreadable. */
  public boolean undecodable;

  public Attribute(String name, String type) {
    this.name = name;
    this.type = type;
  }

  /**
   * For sets of columns. In a table of more than 63, some share a bit, which only costs a needless
   * query.
   */
  public long bit() {
    return 1L << (index % 63);
  }

  /**
   * Whether {@code column = value} finds each row that was given this value, or was matched by it.
   */
  public boolean canName(@Nullable Object value) {
    int size =
        value instanceof String && text
            ? ((String) value).length()
            : value instanceof byte[] ? ((byte[]) value).length : 0;
    // BINARY(n) pads a shorter value, and only the padded one finds it.
    boolean padded = value instanceof byte[] && type.equalsIgnoreCase("binary") && size != length;
    return naming != null
        && (length == 0 || size <= length)
        && !padded
        && naming.ofLookup(value, false) != 0
        && naming.ofWrite(value, key -> {});
  }

  /** What decides how its values become keys. */
  String signature() {
    return name + " " + type + "(" + length + ") " + collation + " " + wholeDigits;
  }

  /** That, and all that decides what a write stores in it. */
  List<Object> description() {
    return Arrays.asList(
        signature(),
        position,
        ordinal,
        hasDefault,
        defaultOnNull,
        String.valueOf(generator),
        computedOnInsert,
        changesWith);
  }

  public boolean canNameAny() {
    return naming != null;
  }
}
