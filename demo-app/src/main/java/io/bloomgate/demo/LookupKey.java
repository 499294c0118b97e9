package io.bloomgate.demo;

/** What a scenario's requests look up, and so what is guarded. */
enum LookupKey {
  EMAIL("email", "new emails"),

  /** The database generates it, so no INSERT shows it. */
  ID("id", "absent ids");

  final String column;

  /** What the scoreboard calls the keys that are not in the table. */
  final String absent;

  LookupKey(String column, String absent) {
    this.column = column;
    this.absent = absent;
  }
}
