package io.bloomgate.route;

import static java.util.regex.Pattern.CASE_INSENSITIVE;

import io.bloomgate.sql.Lexed;
import io.bloomgate.sql.Plan;
import io.bloomgate.sql.Recogniser;
import io.bloomgate.sql.Rendering;
import java.util.regex.Pattern;

/** What all statements that differ only in their literals have in common. */
public final class Shape {
  private static final Pattern NO_SNAPSHOT =
      Pattern.compile("\\b(for|lock|information_schema|performance_schema)\\b", CASE_INSENSITIVE);

  private static final Pattern COUNT_OR_EXISTS =
      Pattern.compile(
          "select (count ?\\([^()]*\\)( (as )?[\\w\"`]+)? from .*|exists ?\\(.*\\)( (as )?[\\w\"`]+)?)",
          CASE_INSENSITIVE);

  /** What could turn "nothing found" into another value: an inner aggregate, or a comparison. */
  private static final Pattern NOT_PLAIN =
      Pattern.compile(
          "\\( ?select\\b.*\\b((?!lower|upper|in|and|or|where|on|cast|varchar)\\w+ ?\\(|having\\b)|\\) ?([=<>!]|is )",
          CASE_INSENSITIVE);

  public final Plan plan;

  /** For comparing a lookup with a configured query; empty for anything else. */
  public final String canonical;

  /** The text with no literal in it, for recordings. */
  public final String masked;

  /** Whether it certainly reads a table without locking it, and so starts a snapshot. */
  public final boolean takesSnapshot;

  /** Whether any reply but zero or false proves that a row was found. */
  public final boolean zeroWhenAbsent;

  public Shape(Lexed lexed) {
    plan = Recogniser.plan(lexed);
    canonical = plan.lookup == null ? "" : Rendering.canonical(lexed);
    masked = Rendering.masked(lexed);
    zeroWhenAbsent =
        plan.lookup != null
            && COUNT_OR_EXISTS.matcher(masked).matches()
            && !NOT_PLAIN.matcher(masked).find();
    takesSnapshot =
        plan.lookup != null
            || (!plan.reads.isEmpty()
                && plan.writes.isEmpty()
                && !NO_SNAPSHOT.matcher(masked).find());
  }

  /** True for all but plain reads, which can write only through an object in the catalog. */
  public boolean mayWrite() {
    return plan.unknown != null
        || !plan.writes.isEmpty()
        || (plan.lookup == null && !plan.calls.isEmpty());
  }
}
