package io.bloomgate.dialect;

/** One column as the catalog describes it, before it is judged. */
final class Attribute {
  final String name;
  final String type;

  /** The most characters or bytes that it stores; 0 for no limit. */
  long length;

  /** Whatever decides its equality besides the type. */
  String collation = "";

  /** Whether an INSERT without a column list gives it a value. */
  boolean visible = true;

  /** Whether columns that the account cannot see stand before it. */
  boolean afterHidden;

  boolean plainText;
  boolean hasDefault;
  boolean defaultOnNull;

  /** Whether the database computes its values: identity, sequence, generated or ON UPDATE. */
  boolean generated;

  /** Whether a foreign key's action gives it new values. */
  boolean cascaded;

  /** Its index in the rows of a binlog. */
  int ordinal;

  /** Whether a change log leaves out the values that the database computes for it. */
  boolean computedUnlogged;

  /** Whether a change log leaves out the rows that a foreign key's action changes. */
  boolean cascadeUnlogged;

  /** Whether it is stored in a form that makes the table's binlog rows unreadable. */
  boolean undecodable;

  Attribute(String name, String type) {
    this.name = name;
    this.type = type;
  }
}
