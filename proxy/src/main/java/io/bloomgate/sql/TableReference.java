package io.bloomgate.sql;

import org.jspecify.annotations.Nullable;

/** A named table in a statement, with the name by which its columns are qualified. */
final class TableReference {
  final Name name;
  final Identifier exposed;

  TableReference(Name name, @Nullable Identifier alias) {
    this.name = name;
    this.exposed = alias == null ? name.simple : alias;
  }

  /** Takes {@code [ONLY] name [*]}. */
  static Name readName(Span sql) {
    if (sql.isFamily(Syntax.Family.POSTGRESQL)) {
      sql.accept("ONLY");
    }
    Name name = sql.name();
    sql.accept("*");
    return name;
  }

  static TableReference read(Span sql) {
    return new TableReference(readName(sql), sql.alias());
  }

  /** Whether the name is the built-in table of one row, which PostgreSQL lacks. */
  static boolean isDual(Name name, Syntax.Family family) {
    return family != Syntax.Family.POSTGRESQL
        && name.schema == null
        && !name.simple.quoted
        && Chars.upper(name.simple.text).equals("DUAL");
  }
}
