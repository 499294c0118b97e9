package io.bloomgate.route;

import io.bloomgate.dialect.Trait;
import io.bloomgate.sql.Lookup;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Syntax;
import io.bloomgate.sql.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One statement text, read: its shape and the literals that were lifted out of it. */
public class SqlText {
  public final String text;
  public final Shape shape;
  public final Syntax syntax;
  public final Set<Trait> traits;

  /** Whether a session in another lexical mode would read the text differently. */
  public final boolean modal;

  public final boolean compound;

  /** False for a write whose text is not all ASCII, so that the encoding matters. */
  public final boolean ascii;

  private final @Nullable Object[] literals;

  public SqlText(
      String text, Syntax syntax, Set<Trait> traits, Shape shape, @Nullable Object[] literals) {
    this.text = text;
    this.shape = shape;
    this.syntax = syntax;
    this.traits = traits;
    this.modal = syntax.matters(text);
    this.compound = text.indexOf(';') >= 0;
    this.ascii = shape.plan.writes.isEmpty() || isAscii(text);
    this.literals = literals;
  }

  public static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > 0x7F) {
        return false;
      }
    }
    return true;
  }

  /** How many markers' values are worth keeping: none unless one of them could be a key. */
  public int parametersToKeep() {
    return isLookup() || !shape.plan.writes.isEmpty() ? shape.plan.parameters : 0;
  }

  /** Whether running it could change what the names in other statements mean. */
  public boolean mayChangeNames() {
    Plan plan = shape.plan;
    return plan.unknown != null || !plan.controls.isEmpty() || !plan.definitions.isEmpty();
  }

  public boolean asksAboutLastStatement() {
    return traits.contains(Trait.FUNCTIONS_DESCRIBE_LAST_STATEMENT)
        && shape.plan.calls.stream()
            .anyMatch(call -> call.simple.text.matches("(?i)found_rows|row_count"));
  }

  public boolean isLookup() {
    return shape.plan.lookup != null;
  }

  public @Nullable Object value(int index, Parameters parameters) {
    int markers = shape.plan.parameters;
    return index < markers ? parameters.value(index) : literals[index - markers];
  }

  public List<@Nullable Object> values(Value[] sources, Parameters parameters) {
    List<@Nullable Object> values = new ArrayList<>(sources.length);
    for (Value source : sources) {
      values.add(value(source.index, parameters));
    }
    return values;
  }

  public int type(int index, Parameters parameters) {
    int markers = shape.plan.parameters;
    if (index < markers) {
      return parameters.type(index);
    }
    return literals[index - markers] instanceof String ? -1 : -2;
  }

  /** Whether the text of a write and all that is bound to it is ASCII. */
  public boolean isAscii(Parameters parameters) {
    for (int i = 0; i < shape.plan.parameters; i++) {
      Object value = parameters.value(i);
      if (value instanceof String && !isAscii((String) value)) {
        return false;
      }
    }
    return ascii;
  }

  /** Whether the marker is the array of a lookup's {@code = ANY(?)}. */
  public boolean takesArrayAt(int marker) {
    Lookup lookup = shape.plan.lookup;
    return lookup != null
        && lookup.matches.stream()
            .flatMap(match -> match.keys.stream())
            .anyMatch(key -> key.isArray && key.index == marker);
  }
}
