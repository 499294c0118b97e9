package io.bloomgate.sql;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** A plan in one line, for tests to compare. Parameters show as ?1, ?2; literals as themselves. */
final class Outline {
  private final Lexed sql;
  private final Plan plan;

  Outline(String text, Syntax syntax) {
    this(Lexer.read(text, syntax), Recogniser.plan(Lexer.read(text, syntax)));
  }

  Outline(Lexed sql, Plan plan) {
    this.sql = sql;
    this.plan = plan;
  }

  String everything() {
    return String.join(" | ", lookup(), plan.lookup == null ? "" : uses(), names(), effects());
  }

  /** The lookup's matches, or "pass". */
  String lookup() {
    if (plan.lookup == null) {
      return "pass";
    }
    return (plan.lookup.oneRow ? "row " : "") + join(plan.lookup.matches, this::match);
  }

  String uses() {
    return join(
        plan.lookup.uses,
        use ->
            value(use.value)
                + ":"
                + (use.column == null
                    ? lower(use.role)
                    : (use.table == null ? "" : use.table + ".") + use.column));
  }

  /** The relations and routines, or "unknown". */
  String names() {
    return plan.unknown != null
        ? "unknown"
        : (join(plan.reads, Name::toString) + " " + join(plan.calls, name -> name + "()")).strip();
  }

  /** The writes, definitions and controls, after "unknown" if the plan is. */
  String effects() {
    List<String> parts = new ArrayList<>();
    if (plan.unknown != null) {
      parts.add("unknown");
    } else {
      plan.writes.forEach(write -> parts.add(write(write)));
      plan.definitions.forEach(
          each -> parts.add(lower(each.kind) + (each.table == null ? "" : " " + each.table)));
    }
    plan.controls.forEach(control -> parts.add(control(control)));
    return parts.isEmpty() ? "nothing" : String.join("; ", parts);
  }

  private static String control(Control control) {
    return lower(control.kind)
        + (control.isolation == 0 ? "" : " " + control.isolation)
        + (control.readOnly ? " ro" : "")
        + (control.readWrite ? " rw" : "");
  }

  private String match(Match match) {
    return match.table
        + "."
        + match.column
        + (match.comparison.compareTo(Comparison.KEY_CASE) >= 0 ? "~" : "=")
        + match.keys.stream().map(this::value).collect(joining(","))
        + (match.sole ? "!" : "");
  }

  private String write(Write write) {
    StringBuilder out = new StringBuilder(lower(write.kind) + " " + write.table);
    for (int i = 0; i < write.sources.size(); i++) {
      out.append(' ').append(write.columns == null ? "#" + (i + 1) : write.columns.get(i));
      out.append('=').append(source(write.sources.get(i)));
    }
    return out
        + (write.unreadable ? " *" : "")
        + (write.by == null ? "" : " by " + match(write.by));
  }

  private String source(Source source) {
    List<String> parts = new ArrayList<>(source.values.stream().map(this::value).toList());
    source.formulas.forEach(
        formula -> parts.add("f(" + join(operands(formula), this::value) + ")"));
    if (source.maybeNull) {
      parts.add("null");
    }
    if (source.usesDefault) {
      parts.add("default");
    }
    if (source.computed) {
      parts.add("*");
    }
    return String.join(",", parts);
  }

  static List<Value> operands(Formula formula) {
    List<Value> operands = new ArrayList<>();
    formula.evaluate(
        value -> {
          operands.add(value);
          return "text";
        });
    return operands;
  }

  private String value(Value value) {
    return value.index < plan.parameters
        ? "?" + (value.index + 1)
        : String.valueOf(sql.literals()[value.index - plan.parameters]);
  }

  private static String lower(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private static <T> String join(Collection<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining(" "));
  }
}
