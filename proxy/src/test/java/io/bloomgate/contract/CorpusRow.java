package io.bloomgate.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A row of statements.tsv, and plausible values for its markers. */
record CorpusRow(boolean captured, String kind, String sql) {
  /** Markers, and all that may hide a question mark. */
  private static final Pattern MARKER =
      Pattern.compile("(?s)/\\*.*?\\*/|(--|#) [^\n]*|'[^']*'|\\$(\\w*)\\$.*?\\$\\2\\$|\\?\\??");

  private static final Pattern IN_VALUES =
      Pattern.compile("(?is).*\\(([^()]*)\\)[\\w\\s]*values?\\s*\\(([^()]*)");

  static List<CorpusRow> of(Rig rig, String... kinds) throws IOException {
    String dialects =
        switch (rig.server) {
          case H2, H2_TCP -> "any|h2";
          case POSTGRESQL -> "any|postgresql";
          case MARIADB -> "any|mariadb";
          case MYSQL -> "any|mariadb|mysql";
        };
    try (InputStream in = CorpusRow.class.getResourceAsStream("/statements.tsv")) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .map(line -> line.split("\t", -1))
          .filter(cells -> cells[0].matches(dialects) && List.of(kinds).contains(cells[2]))
          .map(
              cells ->
                  new CorpusRow(
                      !cells[1].equals("written"),
                      cells[2],
                      cells[3].replace("<NL>", "\n").replaceAll("\\btest\\b", rig.database.name())))
          .toList();
    }
  }

  /** One execution: a prepared statement if there are values, else a plain one. */
  record Use(String sql, List<Object> values) {
    Statement open(Connection connection) throws SQLException {
      if (sql.startsWith("{")) {
        return connection.prepareCall(sql);
      }
      return values.isEmpty() ? connection.createStatement() : connection.prepareStatement(sql);
    }

    /** Returns the first result, if the statement has one. */
    ResultSet run(Statement statement, boolean asQuery) throws SQLException {
      if (values.isEmpty()) {
        return asQuery ? statement.executeQuery(sql) : resultOf(statement, statement.execute(sql));
      }
      PreparedStatement prepared = (PreparedStatement) statement;
      Seen.bind(prepared, values.toArray());
      return asQuery ? prepared.executeQuery() : resultOf(statement, prepared.execute());
    }

    private static ResultSet resultOf(Statement statement, boolean has) throws SQLException {
      return has ? statement.getResultSet() : null;
    }
  }

  /** The statement with keys that no other number gives, bound or written into the text. */
  Use use(int number, boolean literal) {
    String text = sql.replaceAll("@(x|example\\.com)", "@x" + number);
    List<Object> values = new ArrayList<>();
    String inlined =
        MARKER
            .matcher(text)
            .replaceAll(
                match -> {
                  if (!match.group().equals("?")) {
                    return Matcher.quoteReplacement(match.group());
                  }
                  String key = "key" + values.size() + "@x" + number;
                  Object value =
                      valueAt(
                          text.substring(0, match.start()),
                          text.substring(match.end()),
                          key,
                          number);
                  values.add(value);
                  return value instanceof String || value instanceof String[]
                      ? "'" + (value instanceof String ? value : "{" + key + "}") + "'"
                      : Matcher.quoteReplacement(value.toString());
                });
    return literal && !text.startsWith("{") ? new Use(inlined, List.of()) : new Use(text, values);
  }

  private Object valueAt(String before, String after, String key, int number) {
    if (before.equals("{")) {
      return (Seen.Binder)
          (on, i) -> ((CallableStatement) on).registerOutParameter(i, Types.INTEGER);
    }
    if (before.endsWith("ANY(") || after.startsWith("::text[]")) {
      return new String[] {key};
    }
    if (before.matches("(?is).*(id ?=|id<>|first|next|limit|offset|limit \\?,|rank. >|checks=) ?")
        || after.startsWith(" as bigint")) {
      return 1;
    }
    if (before.endsWith("sql_safe_updates=")) {
      return 0;
    }
    if (before.endsWith("'search_path', ")) {
      return "public";
    }
    if (before.matches("(?is)(update|delete).*where \\S*email ?= ?")) {
      return "ann@example.com";
    }
    Matcher row = IN_VALUES.matcher(before);
    String column =
        row.matches()
            ? row.group(1)
                .split(",", -1)[row.group(2).split(",", -1).length - 1]
                .replaceAll("\\W", "")
            : "";
    return switch (column.toLowerCase(Locale.ROOT)) {
      case "id", "installed_rank" -> 100_000 + number;
      case "user_id", "tenant_id", "checksum", "execution_time" -> 1;
      case "success" -> true;
      default -> key;
    };
  }
}
