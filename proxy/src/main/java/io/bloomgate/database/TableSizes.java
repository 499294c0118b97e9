package io.bloomgate.database;

import static java.util.Collections.singletonList;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.stream.Collectors.groupingBy;

import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.catalog.KeyNames;
import io.bloomgate.catalog.Refusal;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.metrics.Recorder;
import io.bloomgate.sql.Match;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Records the size of each table that is looked up without a guard, which advice needs. A table may
 * be filled after its first lookup, so it is sized again at growing intervals.
 */
public final class TableSizes {
  private static final int MAX_COLUMNS = 500;
  private static final long LONGEST_PAUSE = HOURS.toNanos(6);

  private static final class Wanted {
    final String database;
    final String column;
    final Login login;
    final Match match;
    final long since = System.nanoTime();
    volatile long due = since;

    Wanted(String database, String column, Login login, Match match) {
      this.database = database;
      this.column = column;
      this.login = login;
      this.match = match;
    }
  }

  private final OwnConnections connections;
  private final Map<List<String>, Wanted> wanted = new ConcurrentHashMap<>();

  public TableSizes(OwnConnections connections) {
    this.connections = connections;
  }

  public void want(String database, String column, Login login, Match match) {
    if (login.profile().dialect != null && wanted.size() < MAX_COLUMNS) {
      wanted.putIfAbsent(
          Arrays.asList(database, column), new Wanted(database, column, login, match));
    }
  }

  public void clear() {
    wanted.clear();
  }

  public void tend(Recorder recorder) {
    long now = System.nanoTime();
    wanted.values().removeIf(table -> table.login.isRetired());
    wanted.values().stream()
        .filter(table -> now - table.due >= 0)
        .collect(groupingBy(table -> table.login))
        .forEach(
            (login, tables) -> {
              for (Wanted table : tables) {
                table.due = now + Math.min(3 * (now - table.since), LONGEST_PAUSE);
              }
              try {
                connections.run(login, own -> size(tables, own.jdbc, own.dialect, recorder));
              } catch (SQLException e) {
                // Advice says when a size is unknown.
              }
            });
  }

  private static boolean size(
      List<Wanted> tables, Connection own, Dialect dialect, Recorder recorder) throws SQLException {
    Catalog catalog = dialect.inspect(own, Collections.emptySet(), true);
    for (Wanted table : tables) {
      List<String> path = table.login.profile().path();
      Match match = table.match;
      String schema = match.table.schema == null ? null : match.table.schema.text;
      try {
        Column column =
            dialect.column(
                own,
                catalog,
                path,
                new KeyNames(schema, match.table.simple.text, singletonList(match.column.text)));
        if (column != null) {
          recorder.rowsEstimated(table.database, table.column, dialect.estimateRows(own, column));
        }
      } catch (Refusal | SQLException e) {
        // It could not be guarded whatever its size, as the check command explains.
      }
    }
    return true;
  }
}
