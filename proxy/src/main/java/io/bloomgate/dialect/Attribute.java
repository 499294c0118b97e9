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

  Attribute(String name, String type) {
    this.name = name;
    this.type = type;
  }
}
