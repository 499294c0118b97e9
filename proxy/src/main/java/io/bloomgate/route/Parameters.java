package io.bloomgate.route;

import org.jspecify.annotations.Nullable;

/** What the application bound to a statement's markers, counted from zero. */
public interface Parameters {
  /** The value of a marker that is unbound, or bound in a way that hides or changes the value. */
  Object UNKNOWN = new Object();

  /** In a dry run, the value of every marker: one of the column's own type. */
  Object ANY = new Object();

  Parameters NONE =
      new Parameters() {
        @Override
        public Object value(int index) {
          return UNKNOWN;
        }

        @Override
        public int type(int index) {
          return 0;
        }
      };

  @Nullable Object value(int index);

  /** Equal for two bindings that the driver sends as the same SQL type. */
  int type(int index);
}
