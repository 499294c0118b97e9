package io.bloomgate.jdbc;

import io.bloomgate.route.Parameters;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.session.StatementExecution;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The statements of a batch, each with the values that it had when it was added. */
final class Batch {
  final List<ParsedStatement> statements = new ArrayList<>();
  private final List<Parameters> values = new ArrayList<>();

  void add(ParsedStatement sql, Parameters parameters) {
    statements.add(sql);
    values.add(parameters);
  }

  void includeIn(StatementExecution execution) {
    for (int i = 0; i < statements.size(); i++) {
      execution.include(statements.get(i), values.get(i));
    }
  }

  /** The rows that a statement changed, or -1 unless the driver returned one count for each. */
  long updateCount(@Nullable Object counts, int position) {
    if (counts instanceof int[] && ((int[]) counts).length == statements.size()) {
      return ((int[]) counts)[position];
    }
    if (counts instanceof long[] && ((long[]) counts).length == statements.size()) {
      return ((long[]) counts)[position];
    }
    return -1;
  }
}
