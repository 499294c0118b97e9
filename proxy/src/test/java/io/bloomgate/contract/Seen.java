package io.bloomgate.contract;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * All that an application can see of a query, as lines of text: metadata, rows, types, SQLState.
 */
public final class Seen {
  /** A value that binds itself in some special way. */
  public interface Binder {
    void bind(PreparedStatement statement, int index) throws SQLException;
  }

  private static final List<Method> COLUMN_FACTS =
      Arrays.stream(ResultSetMetaData.class.getDeclaredMethods())
          .filter(method -> method.getParameterCount() == 1)
          .sorted(Comparator.comparing(Method::getName))
          .toList();

  private Seen() {}

  /** Runs a prepared statement if there are values, and a plain one if there are none. */
  public static List<String> query(Connection connection, String sql, Object... values) {
    try (Statement statement =
        values.length == 0 ? connection.createStatement() : connection.prepareStatement(sql)) {
      if (statement instanceof PreparedStatement prepared && values.length > 0) {
        bind(prepared, values);
        return of(prepared.executeQuery());
      }
      return of(statement.executeQuery(sql));
    } catch (SQLException e) {
      return List.of("SQLState " + e.getSQLState());
    }
  }

  public static void bind(PreparedStatement statement, Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof Binder binder) {
        binder.bind(statement, i + 1);
      } else if (values[i] instanceof String text) {
        statement.setString(i + 1, text);
      } else if (values[i] instanceof Integer number) {
        statement.setInt(i + 1, number);
      } else if (values[i] instanceof Long number) {
        statement.setLong(i + 1, number);
      } else {
        statement.setObject(i + 1, values[i]);
      }
    }
  }

  public static List<String> of(ResultSet result) throws SQLException {
    List<String> lines = new ArrayList<>();
    ResultSetMetaData metaData = result.getMetaData();
    for (int column = 1; column <= metaData.getColumnCount(); column++) {
      for (Method fact : COLUMN_FACTS) {
        try {
          lines.add(column + " " + fact.getName() + " " + fact.invoke(metaData, column));
        } catch (IllegalAccessException | InvocationTargetException e) {
          throw new LinkageError(fact.getName(), e);
        }
      }
    }
    while (result.next()) {
      for (int column = 1; column <= metaData.getColumnCount(); column++) {
        Object value = result.getObject(column);
        lines.add(
            (value == null ? "null" : value.getClass().getName())
                + " "
                + result.getString(column)
                + " "
                + result.wasNull());
      }
    }
    return lines;
  }
}
