package io.bloomgate.report;

import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.metrics.WriteEffect;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/** What one process recorded between two moments, which are in milliseconds since 1970. */
final class Interval {
  final long start;
  final long end;

  /** A guard's mode was switched somewhere inside it. */
  final boolean mixed;

  final List<Timing> timings = new ArrayList<>();
  final Map<Shape, Sample> added = new HashMap<>();
  final List<Gauges> gauges = new ArrayList<>();
  final List<Stay> stays = new ArrayList<>();

  /** Table sizes, by database and key. */
  final Map<List<String>, Long> rows = new HashMap<>();

  final Map<Shape, Proposal> proposals = new HashMap<>();

  /** What each write would cost the proposed guards, by their keys. */
  final Map<Shape, Map<String, WriteEffect>> effects = new HashMap<>();

  Interval(long start, long end, boolean mixed) {
    this.start = start;
    this.end = end;
    this.mixed = mixed;
  }

  boolean hasMode(String guard, String mode) {
    return gauges.stream().anyMatch(g -> g.guard.equals(guard) && g.mode.equals(mode));
  }

  boolean hasState(String guard, String state) {
    return stays.stream().anyMatch(s -> s.guard.equals(guard) && s.state.equals(state));
  }

  /** Some latencies. The histogram stays encoded, because most readers need only the totals. */
  static final class Sample {
    final long count;
    final long nanos;
    private final String encoded;

    Sample(long count, long nanos, String encoded) {
      this.count = count;
      this.nanos = nanos;
      this.encoded = encoded;
    }

    /** Throws an unchecked exception if the text is no histogram. */
    Histogram decode() {
      try {
        return Histogram.decodeFromCompressedByteBuffer(
            ByteBuffer.wrap(Base64.getDecoder().decode(encoded)), 0);
      } catch (DataFormatException e) {
        throw new IllegalArgumentException(e);
      }
    }
  }

  /** The executions of one shape that took one lane to one outcome. */
  static final class Timing {
    final Shape shape;
    final Lane lane;
    final Outcome outcome;
    final Sample sample;

    Timing(Shape shape, Lane lane, Outcome outcome, Sample sample) {
      this.shape = shape;
      this.lane = lane;
      this.outcome = outcome;
      this.sample = sample;
    }

    /** Whether the filter rightly said "absent", in shadow mode or not. */
    boolean isSaved() {
      return outcome == Outcome.ANSWERED
          || (lane == Lane.SHADOW_ABSENT && outcome != Outcome.FOUND);
    }
  }

  /** The guard that a lookup could have. */
  static final class Proposal {
    final String key;

    /** Why it would not arm, or empty. */
    final String refusal;

    Proposal(String key, String refusal) {
      this.key = key;
      this.refusal = refusal;
    }
  }

  /** A guard at the end of the interval. */
  static final class Gauges {
    String guard = "";
    String column = "";
    String mode = "";
    long keys;
    long sizeInBytes;
    double configuredRate;
    double estimatedRate;

    /** In this interval alone. */
    long mismatches;
  }

  /** The time that a guard spent in one state for one reason. */
  static final class Stay {
    final String guard;
    final String state;
    final String reason;
    final long nanos;

    Stay(String guard, String state, String reason, long nanos) {
      this.guard = guard;
      this.state = state;
      this.reason = reason;
      this.nanos = nanos;
    }
  }
}
