package io.bloomgate.dialect;

import io.bloomgate.sql.Identifier;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs the small queries that Bloomgate asks of a server. */
public final class Sql {
  private Sql() {}

  /** One row, as text. Columns count from 0, and NULL reads as the empty string. */
  public static final class Row {
    private final @Nullable String[] values;

    private Row(ResultSet rows, int width) throws SQLException {
      values = new String[width];
      for (int i = 0; i < width; i++) {
        values[i] = rows.getString(i + 1);
      }
    }

    public String text(int column) {
      String value = values[column];
      return value == null ? "" : value;
    }

    public List<String> texts(int... columns) {
      return Arrays.stream(columns).mapToObj(this::text).collect(Collectors.toList());
    }

    public int width() {
      return values.length;
    }

    public boolean isNull(int column) {
      return values[column] == null;
    }

    public boolean is(int column, String expected) {
      return text(column).equalsIgnoreCase(expected);
    }

    /** Reads a truth value in any of the servers' spellings. */
    public boolean flag(int column) {
      return is(column, "t")
          || is(column, "true")
          || is(column, "yes")
          || is(column, "on")
          || is(column, "1");
    }

    public long number(int column) {
      return isNull(column) ? 0 : Long.parseLong(text(column));
    }
  }

  public static List<Row> rows(Connection c, String query, String... parameters)
      throws SQLException {
    if (parameters.length == 0) {
      try (Statement statement = statement(c)) {
        return read(statement.executeQuery(query));
      }
    }
    try (PreparedStatement statement = prepare(c, query)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      return read(statement.executeQuery());
    }
  }

  public static Row row(Connection c, String query, String... parameters) throws SQLException {
    List<Row> rows = rows(c, query, parameters);
    if (rows.isEmpty()) {
      throw new SQLException("The server returned no row for: " + query);
    }
    return rows.get(0);
  }

  /** The values of the first column. */
  public static Set<String> texts(Connection c, String query, String... parameters)
      throws SQLException {
    return rows(c, query, parameters).stream().map(row -> row.text(0)).collect(Collectors.toSet());
  }

  public static void execute(Connection c, String sql) throws SQLException {
    try (Statement statement = statement(c)) {
      statement.execute(sql);
    }
  }

  /**
   * The URL's {@code maxRows} would silently drop triggers or keys. Connector/J applies it again to
   * a query that has a fetch size.
   */
  private static void liftLimits(Statement statement) throws SQLException {
    statement.setMaxRows(0);
    statement.setFetchSize(0);
  }

  public static Statement statement(Connection c) throws SQLException {
    Statement statement = c.createStatement();
    liftLimits(statement);
    statement.setEscapeProcessing(false);
    return statement;
  }

  /** A way to end a transaction. */
  public interface Rollback {
    void on(Connection own) throws SQLException;
  }

  /** Whether a query for the server's read-only flag finds it set in a read-only transaction. */
  public static boolean showsReadOnly(Connection own, String query, Rollback rollback)
      throws SQLException {
    boolean autoCommit = own.getAutoCommit();
    boolean readOnly = own.isReadOnly();
    own.setAutoCommit(true);
    // In this order: under auto-commit, pgjdbc may make the whole session read-only.
    own.setAutoCommit(false);
    own.setReadOnly(true);
    try {
      return row(own, query).flag(0);
    } finally {
      rollback.on(own);
      own.setReadOnly(readOnly);
      own.setAutoCommit(autoCommit);
    }
  }

  /**
   * Ends a transaction of ours. pgjdbc's own rollback is a named statement, which behind a pooler
   * would stay on the server's connection and clash with another client's.
   */
  public static void rollBack(Connection own) throws SQLException {
    execute(own, "ROLLBACK");
  }

  /** Makes calls fail after so long without a byte from the server, where the driver can. */
  public static void limitSilence(Connection c, int millis) throws SQLException {
    try {
      c.setNetworkTimeout(Runnable::run, millis);
    } catch (SQLFeatureNotSupportedException | SecurityException | AbstractMethodError e) {
      // The timeout that it connected with still applies.
    }
  }

  /** Closes the socket of a connection that another thread may be using. */
  public static void abort(Connection own) {
    try {
      own.abort(Runnable::run);
    } catch (SQLException | RuntimeException | AbstractMethodError e) {
      // It is broken already, or its timeout ends it.
    }
  }

  /** Splits a comma-separated list of names, some of them in double quotes. */
  public static List<Identifier> names(String list) {
    List<Identifier> names = new ArrayList<>();
    Matcher name = Pattern.compile("\"((?:[^\"]|\"\")*+)\"|[^,\\s]+").matcher(list);
    while (name.find()) {
      boolean quoted = name.group(1) != null;
      names.add(
          new Identifier(quoted ? name.group(1).replace("\"\"", "\"") : name.group(), quoted));
    }
    return names;
  }

  public static List<Row> read(ResultSet results) throws SQLException {
    try (ResultSet rows = results) {
      int width = rows.getMetaData().getColumnCount();
      List<Row> all = new ArrayList<>();
      while (rows.next()) {
        all.add(new Row(rows, width));
      }
      return all;
    }
  }

  public static PreparedStatement prepare(Connection c, String query) throws SQLException {
    PreparedStatement statement = c.prepareStatement(query);
    liftLimits(statement);
    return statement;
  }
}
