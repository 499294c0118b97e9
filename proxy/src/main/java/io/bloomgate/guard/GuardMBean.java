package io.bloomgate.guard;

import java.util.List;
import java.util.Map;

/** One guard on one database, as {@code io.bloomgate:type=Guard,name=NAME,database=...}. */
public interface GuardMBean {
  /** {@code BUILDING}, {@code ARMED}, {@code SUSPENDED}, {@code SHADOW} or {@code REFUSED}. */
  String getState();

  /** Why the guard is not armed, and what to do about it. */
  String getReason();

  /** Lookups for which the database was not asked. */
  long getAnswered();

  /** Lookups on the guarded column that went to the database, for whatever reason. */
  long getPassed();

  /** {@link #getPassed} by cause, such as {@code maybe_present} or {@code no_filter}. */
  Map<String, Long> getPassedByCause();

  /** Reads of the guarded table that were not understood as lookups of its key. */
  long getNotUnderstood();

  /** The time spent in each {@linkplain #getState state}. */
  Map<String, Double> getSecondsByState();

  /**
   * The lookups that passed most often. Each has its {@code sql} without values, a {@code cause}
   * and a {@code count}.
   */
  List<Map<String, Object>> getPassedStatements();

  /** In the same form, the most frequent of the reads that were not understood. */
  List<Map<String, Object>> getNotUnderstoodStatements();

  /** In the same form, the writes that most often made a scan of the table necessary. */
  List<Map<String, Object>> getRescanStatements();

  /** Lookups by key alone that the filter let through and that found nothing. */
  long getFalsePositives();

  /** "Absent" verdicts that were checked against the database. */
  long getAudits();

  /** "Absent" verdicts that the database contradicted. */
  long getMismatches();

  /** Builds completed after the first. */
  long getRebuilds();

  long getKeys();

  long getSizeInBytes();

  double getEstimatedFalsePositiveRate();

  /** From 0 to 1. */
  double getBuildProgress();

  /** With {@code writers = any}, how far the filter may be behind other writers; otherwise 0. */
  double getLagMillis();

  /** Starts a rebuild and returns at once. An armed guard keeps answering meanwhile. */
  void rebuild();

  /** The mode in force, which is {@code shadow} after a mismatch or without {@code writers}. */
  String getMode();

  /** Switches to {@code on}, {@code shadow}, {@code compare} or {@code off}. */
  void setMode(String mode);
}
