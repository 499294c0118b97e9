package io.bloomgate.dialect;

import java.util.EnumSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The ways in which databases and their drivers differ, where the rest of Bloomgate must know. Each
 * dialect answers for every constant in a switch without a default, so Error Prone fails the build
 * if it leaves one out.
 */
public enum Trait {
  /** After an error every statement fails until a rollback, and a commit rolls back silently. */
  ERROR_ABORTS_TRANSACTION,
  /** An error such as a deadlock undoes the transaction so far, and a later commit succeeds. */
  ERROR_MAY_UNDO_TRANSACTION,
  /** With auto-commit off any query begins a transaction, whose isolation is then fixed. */
  ANY_QUERY_BEGINS_TRANSACTION,
  /** A query that the driver sends for itself, as for {@code getSchema}, takes the snapshot. */
  DRIVER_QUERY_TAKES_SNAPSHOT,
  /** What SET TRANSACTION said is kept until a statement reads or writes a table. */
  SET_TRANSACTION_WAITS_FOR_TABLE,
  /** {@code setReadOnly} sets a session variable, which SQL or a procedure can set back. */
  READ_ONLY_IS_A_VARIABLE,

  /** DDL, BEGIN, LOCK TABLES and procedures may commit the open transaction. */
  COMMITS_IMPLICITLY,
  /** A statement goes on using the schema in which it was made. */
  STATEMENT_KEEPS_ITS_SCHEMA,
  /** A schema is what JDBC calls a catalog, and one connection reaches all those of a server. */
  SCHEMAS_ARE_DATABASES,
  /** A session's SQL mode can change the value that a write stores. */
  MODE_CHANGES_VALUES,
  /** A session's encoding can change the text that a write stores, unless that is ASCII. */
  ENCODING_CHANGES_TEXT,
  /** The label of an unnamed result column shows the literals of its expression. */
  LABELS_SHOW_LITERALS,
  /** Such a label also shows the values that were bound to markers. */
  LABELS_SHOW_PARAMETERS,
  /** Comparing a number column with a word is no error. */
  COMPARES_NUMBERS_WITH_WORDS,
  /** Comparing a column with text outside its own character set is an error. */
  COLUMNS_HAVE_CHARACTER_SETS,
  /** FOUND_ROWS() and ROW_COUNT() describe the statement before. */
  FUNCTIONS_DESCRIBE_LAST_STATEMENT,
  /** With a fetch size, the driver returns the first rows while the statement is still running. */
  STREAMS_RESULTS,
  /** {@code setNString} turns characters beyond the first plane into question marks. */
  NATIONAL_TEXT_IS_NARROW,
  /** A UUID that is bound as {@code Types.OTHER} arrives as a UUID. */
  OTHER_TYPE_TAKES_UUID,
  /** A string that is bound as {@code Types.OTHER} arrives as that text. */
  OTHER_TYPE_TAKES_TEXT,
  /** A result can still be read after its connection was closed. */
  RESULT_OUTLIVES_CONNECTION,
  /** {@code first()} works on a forward-only result. */
  FIRST_MOVES_FORWARD,
  /** A statement's query timeout applies to the whole connection. */
  QUERY_TIMEOUT_IS_SHARED;

  /** For a database that is only measured. */
  public static final Set<Trait> NONE = allThat(trait -> false);

  public static Set<Trait> allThat(Predicate<Trait> holds) {
    Set<Trait> traits = EnumSet.allOf(Trait.class);
    traits.removeIf(holds.negate());
    return traits;
  }
}
