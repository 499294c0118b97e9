package io.bloomgate.guard;

import java.util.Locale;

/** Why a lookup of a guarded key went to the database. */
public enum PassCause {
  MAYBE_PRESENT(
      "the filter may hold their keys; if those exist there is nothing to save, and if not, guard a more selective key"),
  NO_FILTER("the guard had no filter that it could trust; see its Reason"),
  MODE("of the guard's mode"),
  STATEMENT(
      "the statement is updatable, callable, made under another schema, or has an option that changes its result"),
  KEY(
      "their keys are bound with another type than the column's, or compared in a way that cannot be predicted; bind them with the column's own type"),
  SESSION(
      "the transaction is serializable, aborted or older than the filter, or the session has a setting that changes results"),
  OTHER_TABLE(
      "the table's name means another table on those connections; name the schema in the guard"),
  LAG("the change log was more than max-lag behind; raise max-lag"),
  UNREAD_ROWS(
      "open transactions had written rows whose keys the database computes; keep those transactions short, or bind the keys"),
  LABEL("the database prints the keys in the result's label; name the result with AS"),
  LEARNING(
      "each has a reply of its own to learn; bind what differs between them, and keep it out of the select list"),
  AUDIT("they were audited; lower audit-rate"),
  KEEPALIVE("their connections had long been idle, and the server must hear from them");

  /** Follows "most went to the database because". */
  public final String explanation;

  /** Its name in metrics and in {@code status}. */
  public final String label = name().toLowerCase(Locale.ROOT);

  PassCause(String explanation) {
    this.explanation = explanation;
  }
}
