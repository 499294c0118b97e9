package io.bloomgate.demo;

import io.bloomgate.demo.Client.Reply;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleConsumer;
import java.util.function.ToLongFunction;

/** All that the demo prints, and the percentiles in it. */
final class Scoreboard {
  private static final int BAR_WIDTH = 30;

  private final PrintWriter out;
  private int barDrawn;

  Scoreboard(PrintWriter out) {
    this.out = out;
  }

  void line(String text) {
    out.println(text);
    out.flush();
  }

  /** Starts a progress bar. It only grows, so it looks the same in a terminal and in a log. */
  DoubleConsumer seeding(int rows, String product) {
    out.format(Locale.ROOT, "Seeding %,d users in %s [", rows, product).flush();
    return done -> {
      for (; barDrawn < done * BAR_WIDTH; barDrawn++) {
        out.print('#');
      }
      out.print(done == 1 ? "]" + System.lineSeparator() : "");
      out.flush();
    };
  }

  void compare(Measurement before, Measurement after) {
    out.format(
        Locale.ROOT,
        "%n%s, %,d requests%n  %-24s%10s%10s%10s%10s%n",
        before.workload().describe(),
        before.replies().size(),
        "microseconds",
        "p50",
        "p95",
        "p99",
        "mean");
    row("lookup", "before", before, Reply::lookupNanos);
    row("", "after", after, Reply::lookupNanos);
    row("whole request", "before", before, Reply::requestNanos);
    row("", "after", after, Reply::requestNanos);
    out.format(
        Locale.ROOT,
        "  database queries: %,d before, %,d after",
        before.queries(),
        after.queries());
    if (before.queries() > 0) {
      double saved = 100.0 * (before.queries() - after.queries()) / before.queries();
      out.format(Locale.ROOT, " (%.1f%% %s)", Math.abs(saved), saved < 0 ? "more" : "fewer");
    }
    line("");
  }

  void conclude(List<Measurement> before, String querySource, List<String> notes) {
    int replies = before.stream().mapToInt(measured -> measured.replies().size()).sum();
    out.format(
        Locale.ROOT, "%nAll %,d replies were the same with the agent as without.%n", replies);
    notes.forEach(this::line);
    line("Queries are the lookups that reached the database, by " + querySource + ".");
    line("Existing keys and false positives still go there, so p95 collapses only once more");
    line(
        "than 95% of lookups are answered. The further away the database, the more each one saves.");
  }

  private void row(String what, String when, Measurement run, ToLongFunction<Reply> nanos) {
    long[] sorted = run.replies().stream().mapToLong(nanos).sorted().toArray();
    out.format(
        Locale.ROOT,
        "  %-16s%-8s%10.1f%10.1f%10.1f%10.1f%n",
        what,
        when,
        percentile(sorted, 50) / 1e3,
        percentile(sorted, 95) / 1e3,
        percentile(sorted, 99) / 1e3,
        Arrays.stream(sorted).average().orElseThrow() / 1e3);
  }

  /** By nearest rank: the smallest sample that at least this share of the samples do not exceed. */
  static long percentile(long[] sorted, int percent) {
    return sorted[(int) (((long) sorted.length * percent + 99) / 100) - 1];
  }
}
