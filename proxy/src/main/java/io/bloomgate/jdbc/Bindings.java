package io.bloomgate.jdbc;

import io.bloomgate.route.Parameters;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values bound to a prepared statement: for the guards to read, and to bind again later. */
final class Bindings implements Parameters {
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

  private final @Nullable Object[] slots;

  Bindings(int count) {
    slots = new Object[count];
  }

  private Bindings(Bindings other) {
    slots = other.slots.clone();
  }

  Bindings copy() {
    return slots.length == 0 ? this : new Bindings(this);
  }

  boolean covers(int index) {
    return index >= 1 && index <= slots.length;
  }

  /**
   * @param binding a String, Integer, Long or {@link Bound}, or null if the value is not known
   */
  void set(int index, @Nullable Object binding) {
    slots[index - 1] = binding;
  }

  void clear() {
    Arrays.fill(slots, null);
  }

  void applyTo(PreparedStatement statement) throws SQLException {
    for (int i = 0; i < slots.length; i++) {
      Object binding = slots[i];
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
    Object binding = index < slots.length ? slots[index] : null;
    return binding == null ? UNKNOWN : binding instanceof Bound ? ((Bound) binding).value : binding;
  }

  @Override
  public int type(int index) {
    Object binding = index < slots.length ? slots[index] : null;
    if (binding instanceof Bound) {
      return ((Bound) binding).type;
    }
    return binding instanceof String ? 1 : binding instanceof Integer ? 2 : binding == null ? 0 : 3;
  }
}
