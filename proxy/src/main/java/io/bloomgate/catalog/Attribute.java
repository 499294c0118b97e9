package io.bloomgate.catalog;

/** One column as the catalog describes it, before it is judged. */
public final class Attribute {
  public final String name;
  public final String type;

  /** The most characters or bytes that it stores; 0 for no limit. */
  public long length;

  /** Whatever decides its equality besides the type. */
  public String collation = "";

  /** Whether an INSERT without a column list gives it a value. */
  public boolean visible = true;

  /** Whether columns that the account cannot see stand before it. */
  public boolean afterHidden;

  public boolean plainText;
  public boolean hasDefault;
  public boolean defaultOnNull;

  /** Whether the database computes its values: identity, sequence, generated or ON UPDATE. */
  public boolean generated;

  /** Whether a foreign key's action gives it new values. */
  public boolean cascaded;

  /** Its index in the rows of a binlog. */
  public int ordinal;

  /** Whether a change log leaves out the values that the database computes for it. */
  public boolean computedUnlogged;

  /** Whether a change log leaves out the rows that a foreign key's action changes. */
  public boolean cascadeUnlogged;

  /** Whether it is stored in a form that makes the table's binlog rows unreadable. */
  public boolean undecodable;

  public Attribute(String name, String type) {
    this.name = name;
    this.type = type;
  }
}
