package io.bloomgate.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.metrics.WriteEffect;
import io.bloomgate.report.Interval.Gauges;
import io.bloomgate.report.Interval.Proposal;
import io.bloomgate.report.Interval.Sample;
import io.bloomgate.report.Interval.Stay;
import io.bloomgate.report.Interval.Timing;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** One pass over a file of format 1, which docs/recordings.md describes. */
final class IntervalReader {
  private final Map<String, Shape> shapes = new HashMap<>();
  private final Map<List<String>, Long> mismatchesSoFar = new HashMap<>();
  private int whole;
  private int damaged;
  private boolean cutOff;

  /** Hands over each interval whose checksum holds. */
  void read(Path file, Consumer<Interval> intervals) throws IOException {
    // Unlike Files.newBufferedReader, this survives damaged bytes; the checksum then fails.
    try (BufferedReader in =
        new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      in.readLine();
      List<String[]> lines = new ArrayList<>();
      CRC32 checksum = new CRC32();
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        String[] fields = line.split("\t", -1);
        if (fields[0].equals("interval")) {
          damaged += lines.isEmpty() ? 0 : 1;
          lines.clear();
          checksum.reset();
        }
        if (fields.length > 1
            && fields[0].equals("end")
            && fields[1].equals(Long.toHexString(checksum.getValue()))) {
          Interval interval = parse(lines);
          if (interval == null) {
            damaged++;
          } else {
            whole++;
            intervals.accept(interval);
          }
          lines.clear();
        } else {
          lines.add(fields);
          checksum.update((line + "\n").getBytes(UTF_8));
        }
      }
      cutOff = !lines.isEmpty();
    }
  }

  int wholeIntervals() {
    return whole;
  }

  /** Says what was wrong with the file, or returns null. */
  @Nullable String fault() {
    if (damaged > 0) {
      return "has " + Units.plural(damaged + (cutOff ? 1 : 0), "damaged interval");
    }
    return cutOff ? "is cut off" : null;
  }

  private @Nullable Interval parse(List<String[]> lines) {
    try {
      String[] first = lines.get(0);
      Interval interval =
          new Interval(
              Long.parseLong(first[1]), Long.parseLong(first[2]), first[3].equals("mixed"));
      for (String[] fields : lines) {
        parse(fields, interval);
      }
      return interval;
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      return null;
    }
  }

  private void parse(String[] f, Interval interval) {
    switch (f[0]) {
      case "series":
        shapes.put(f[1], new Shape(f[3], f[4], f[5], f[6]));
        break;
      case "latency":
        interval.timings.add(
            new Timing(shape(f[1]), Lane.valueOf(f[2]), Outcome.valueOf(f[3]), sample(f, 4)));
        break;
      case "added":
        interval.added.put(shape(f[1]), sample(f, 2));
        break;
      case "guard":
        interval.gauges.add(gauges(f));
        break;
      case "state":
        interval.stays.add(new Stay(f[2], f[3], f[5], Long.parseLong(f[4])));
        break;
      case "rows":
        interval.rows.put(Arrays.asList(f[1], f[2]), Long.parseLong(f[3]));
        break;
      case "proposal":
        interval.proposals.put(shape(f[1]), new Proposal(f[2], f[3]));
        break;
      case "effects":
        interval.effects.put(shape(f[1]), effects(f));
        break;
      default:
        // Later releases may add kinds of line without changing the format's number.
        break;
    }
  }

  /** A series that was declared in a damaged interval belongs to no column and no guard. */
  private Shape shape(String id) {
    return shapes.computeIfAbsent(id, lost -> new Shape("", "", "", ""));
  }

  private static Sample sample(String[] f, int from) {
    return new Sample(Long.parseLong(f[from]), Long.parseLong(f[from + 1]), f[from + 2]);
  }

  private static Map<String, WriteEffect> effects(String[] f) {
    Map<String, WriteEffect> byKey = new HashMap<>();
    for (int i = 2; i + 1 < f.length; i += 2) {
      byKey.put(f[i], WriteEffect.valueOf(f[i + 1]));
    }
    return byKey;
  }

  private Gauges gauges(String[] f) {
    Gauges gauges = new Gauges();
    gauges.guard = f[2];
    gauges.column = f[3];
    gauges.mode = f[4];
    gauges.keys = Long.parseLong(f[5]);
    gauges.sizeInBytes = Long.parseLong(f[6]);
    gauges.configuredRate = rate(f[7]);
    gauges.estimatedRate = rate(f[8]);
    long total = Long.parseLong(f[9]);
    Long earlier = mismatchesSoFar.put(Arrays.asList(f[1], f[2]), total);
    // A total that fell belongs to a guard that was created anew.
    gauges.mismatches = earlier == null || earlier > total ? total : total - earlier;
    return gauges;
  }

  private static double rate(String text) {
    double rate = Double.parseDouble(text);
    return Double.isFinite(rate) ? rate : 0;
  }
}
