package io.bloomgate.dialect;

import io.bloomgate.catalog.Refusal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** What a server has counted of the statements that ran in one database. */
public final class Statistics {
  /** A kind of server that counts its statements. */
  public interface Source {
    /**
     * Only reads.
     *
     * @throws Refusal if they are off or closed to this account, with the remedy
     */
    Statistics statistics(Connection connection) throws SQLException, Refusal;
  }

  /** All executions of one statement. */
  public static final class Totals {
    /** As JDBC would take it, with a marker for each value that the server left out. */
    public final String sql;

    public final long calls;
    public final long rows;
    public final long nanos;

    public Totals(String sql, long calls, long rows, long nanos) {
      this.sql = sql;
      this.calls = calls;
      this.rows = rows;
      this.nanos = nanos;
    }
  }

  /** The server's name for them. */
  public final String name;

  /** For how long it has counted. */
  public final long seconds;

  public final List<Totals> statements = new ArrayList<>();

  /** What they leave out, and how to mend that. */
  public final List<String> gaps = new ArrayList<>();

  public Statistics(String name, long seconds) {
    this.name = name;
    this.seconds = seconds;
  }
}
