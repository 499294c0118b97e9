package io.bloomgate.jdbc;

import io.bloomgate.route.Parameters;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The values bound to a prepared statement: for the guards to read, and to bind again later. */
final class Bindings implements Parameters {
  private static final Object[] NO_OTHERS = {};

  static final Bindings NONE = new Bindings(0);

  interface Setter {
    void set(PreparedStatement statement, int index) throws SQLException;
  }

  /**
   * A value with the setter that bound it. Those of setString, setInt and setLong are stored bare.
   */
  static final class Bound {
    final @Nullable Object value;
    final int type;
    final Setter setter;

    Bound(@Nullable Object value, int type, Setter setter) {
      this.value = value;
      this.type = type;
      this.setter = setter;
    }
  }

  private final int count;

  /** Most lookups have one marker, and then need no array. */
  private @Nullable Object first;

  private final @Nullable Object[] others;

  Bindings(int count) {
    this.count = count;
    others = count > 1 ? new Object[count - 1] : NO_OTHERS;
  }

  private Bindings(Bindings other) {
    count = other.count;
    first = other.first;
    others = count > 1 ? other.others.clone() : NO_OTHERS;
  }

  Bindings copy() {
    return count == 0 ? this : new Bindings(this);
  }

  boolean isSameAs(Bindings other) {
    return Objects.equals(first, other.first) && Arrays.equals(others, other.others);
  }

  boolean covers(int index) {
    return index >= 1 && index <= count;
  }

  /**
   * @param binding a String, Integer, Long or {@link Bound}, or null if the value is not known
   */
  void set(int index, @Nullable Object binding) {
    if (index == 1) {
      first = binding;
    } else {
      others[index - 2] = binding;
    }
  }

  /** Counts from zero. */
  private @Nullable Object get(int index) {
    return index == 0 ? first : index < count ? others[index - 1] : null;
  }

  void clear() {
    first = null;
    Arrays.fill(others, null);
  }

  void applyTo(PreparedStatement statement) throws SQLException {
    for (int i = 0; i < count; i++) {
      Object binding = get(i);
      if (binding instanceof String) {
        statement.setString(i + 1, (String) binding);
      } else if (binding instanceof Integer) {
        statement.setInt(i + 1, (Integer) binding);
      } else if (binding instanceof Long) {
        statement.setLong(i + 1, (Long) binding);
      } else if (binding != null) {
        ((Bound) binding).setter.set(statement, i + 1);
      }
    }
  }

  @Override
  public @Nullable Object value(int index) {
    Object binding = get(index);
    return binding == null ? UNKNOWN : binding instanceof Bound ? ((Bound) binding).value : binding;
  }

  @Override
  public int type(int index) {
    Object binding = get(index);
    if (binding instanceof Bound) {
      return ((Bound) binding).type;
    }
    return binding instanceof String ? 1 : binding instanceof Integer ? 2 : binding == null ? 0 : 3;
  }
}
