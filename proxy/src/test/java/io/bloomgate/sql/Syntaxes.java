package io.bloomgate.sql;

import io.bloomgate.sql.Syntax.Family;
import java.util.List;

/** Each server's default way of reading text. */
final class Syntaxes {
  static final Syntax H2 = new Syntax(Family.H2, false, true);
  static final Syntax POSTGRESQL = new Syntax(Family.POSTGRESQL, false, true);
  static final Syntax MYSQL = new Syntax(Family.MYSQL, true, false);
  static final Syntax OTHER = new Syntax(Family.OTHER, false, true);

  private Syntaxes() {}

  static List<Syntax> named(String dialect) {
    return switch (dialect) {
      case "h2" -> List.of(H2);
      case "postgresql", "pg" -> List.of(POSTGRESQL);
      case "mariadb", "mysql" -> List.of(MYSQL);
      case "other" -> List.of(OTHER);
      case "any" -> List.of(H2, POSTGRESQL, MYSQL);
      default -> throw new IllegalArgumentException(dialect);
    };
  }
}
