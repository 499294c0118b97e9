package io.bloomgate.report;

/** Where a guard's "before" and "after" come from. */
enum Basis {
  COMPARE("One compare run: lookups took either path at random, under the same load."),
  TWO_RECORDINGS("Two recordings: a difference in load between them shows as a difference here."),
  PERIODS(
      "Different periods of one recording: a difference in load between them shows as a difference"
          + " here. With mode = compare, both sides share one load."),
  SHADOW(
      "A shadow run: the database was always asked, so \"after\" is an estimate, in which a lookup"
          + " that the filter would have answered takes 1 microsecond.");

  final String description;

  Basis(String description) {
    this.description = description;
  }
}
