package io.bloomgate.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** LOWER, UPPER, TRIM or a concatenation, over parameters and literals. */
public final class Formula {
  /** The result where servers or locales may differ. */
  public static final Object UNCERTAIN = new Object();

  private final String function;
  private final List<Formula> operands;
  private final @Nullable Value value;

  private Formula(String function, List<Formula> operands, @Nullable Value value) {
    this.function = function;
    this.operands = operands;
    this.value = value;
  }

  /** Null if the term holds anything else. */
  static @Nullable Formula of(Term term) {
    if (term.value != null) {
      return new Formula("", Collections.emptyList(), term.value);
    }
    if (!term.foldsCase() && !term.calls("TRIM", 1) && !term.function.matches("CONCAT|\\|\\|")) {
      return null;
    }
    List<Formula> operands = new ArrayList<>();
    for (Term operand : term.operands) {
      Formula formula = of(operand);
      if (formula == null) {
        return null;
      }
      operands.add(formula);
    }
    return new Formula(term.function, operands, null);
  }

  /** Returns the text, null or {@link #UNCERTAIN}, given what each value is bound to. */
  public @Nullable Object evaluate(Function<Value, @Nullable Object> bound) {
    if (value != null) {
      return bound.apply(value);
    }
    if (function.equals("CONCAT") || function.equals("||")) {
      return concatenate(bound);
    }
    Object operand = operands.get(0).evaluate(bound);
    if (!(operand instanceof String)) {
      return operand == null ? null : UNCERTAIN;
    }
    String text = (String) operand;
    if (function.equals("TRIM")) {
      String trimmed = text.replaceAll("^ +| +\\z", "");
      // Some servers also trim tabs and line ends.
      return trimmed.equals(trimmed.trim()) ? trimmed : UNCERTAIN;
    }
    if (!Chars.isAscii(text)) {
      return UNCERTAIN;
    }
    return function.equals("LOWER") ? Chars.lower(text) : Chars.upper(text);
  }

  private Object concatenate(Function<Value, @Nullable Object> bound) {
    StringBuilder joined = new StringBuilder();
    for (Formula operand : operands) {
      Object part = operand.evaluate(bound);
      // Servers differ on NULL, and a part that was bound as CHAR loses its trailing spaces.
      boolean isText = part instanceof String && !((String) part).endsWith(" ");
      if (!isText && !(part instanceof Long) && !(part instanceof Integer)) {
        return UNCERTAIN;
      }
      joined.append(part);
    }
    return joined.toString();
  }
}
