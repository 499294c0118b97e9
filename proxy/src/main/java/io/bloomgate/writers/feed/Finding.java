package io.bloomgate.writers.feed;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Something that an administrator must change before the change log can be followed. */
public final class Finding {
  /** What is wrong, and any part of the remedy that is not SQL. */
  public final String problem;

  /** The statements to run, in order and without semicolons. Empty if SQL cannot mend it. */
  public final List<String> sql;

  public Finding(String problem, String... sql) {
    this(problem, Arrays.asList(sql));
  }

  public Finding(String problem, List<String> sql) {
    this.problem = problem;
    this.sql = Collections.unmodifiableList(sql);
  }

  @Override
  public String toString() {
    return sql.isEmpty() ? problem : problem + "; run: " + String.join("; ", sql) + ";";
  }
}
