package io.bloomgate.config;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.Normalizer;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads numbers as people type them, in any locale. Each method throws IllegalArgumentException,
 * with the cause and the remedy, for text that is malformed or ambiguous.
 */
public final class Quantities {
  private static final int LONGEST = 64;
  private static final Pattern QUANTITY =
      Pattern.compile("\\+?([\\d.,](?:[\\d.,_' ]*\\d)?)(e[-+]?\\d{1,3})? ?([a-z%\u03bc]*)");

  /** Groups of three, or of two as in India, and perhaps a fraction after a different mark. */
  private static final Pattern GROUPED =
      Pattern.compile(
          "([1-9]\\d{0,2}([.,_' ])(?:(?:\\d{3}\\2)*|(?:\\d{2}\\2)*)\\d{3})(?:(?!\\2)[.,](\\d+))?");

  private static final Pattern UNGROUPED = Pattern.compile("\\d+|\\d*[.,]\\d+");
  private static final Pattern GROUPED_OR_FRACTION = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");

  private static final Kind COUNT =
      new Kind("a count", "100000, 100k or 1e5")
          .unit(1, "")
          .unit(1_000, "k", "thousand")
          .unit(1_000_000, "m", "million")
          .unit(1_000_000_000, "b", "bn", "g", "billion");
  private static final Kind SHARE = new Kind("a share", "0.01 or 1%").unit(1, "", "%", "percent");
  private static final Kind BYTES =
      new Kind("a size", "512MB or 2GB")
          .unit(1, "", "b", "byte", "bytes")
          .unit(1L << 10, "k", "kb", "ki", "kib")
          .unit(1L << 20, "m", "mb", "mi", "mib")
          .unit(1L << 30, "g", "gb", "gi", "gib")
          .unit(1L << 40, "t", "tb", "ti", "tib");
  private static final Kind NANOS =
      new Kind("a duration", "250ms, 1s or 5min")
          .unit(1, "", "ns")
          .unit(1_000, "us", "\u03bcs")
          .unit(1_000_000, "ms", "msec", "millis", "millisecond", "milliseconds")
          .unit(TimeUnit.SECONDS.toNanos(1), "s", "sec", "secs", "second", "seconds")
          .unit(TimeUnit.MINUTES.toNanos(1), "m", "min", "mins", "minute", "minutes")
          .unit(TimeUnit.HOURS.toNanos(1), "h", "hr", "hour", "hours")
          .unit(TimeUnit.DAYS.toNanos(1), "d", "day", "days");

  private Quantities() {}

  /** Reads a whole number that is not negative: 100M, 100,000,000 or 1e8. */
  public static long count(String text) {
    BigDecimal count = new Reading(text, COUNT).amount;
    if (count.stripTrailingZeros().scale() > 0) {
      throw COUNT.refuse(text, "is not a whole number");
    }
    return COUNT.toLong(text, count);
  }

  /** Reads a share from 0 to 1: 0.01, 1e-2 or 1%. */
  public static double share(String text) {
    Reading reading = new Reading(text, SHARE);
    BigDecimal share = reading.unit.isEmpty() ? reading.amount : reading.amount.movePointLeft(2);
    if (share.compareTo(BigDecimal.ONE) > 0) {
      throw SHARE.refuse(
          text, reading.unit.isEmpty() ? "is above 1, and has no % sign" : "is above 100%");
    }
    return share.doubleValue();
  }

  /** Reads a size in bytes. As in -Xmx, each unit is 1024 of the one before: 512m, 512MB, 2GiB. */
  public static long bytes(String text) {
    Reading reading = new Reading(text, BYTES);
    long bytes = BYTES.toLong(text, reading.amount);
    if (reading.unit.isEmpty() && reading.amount.signum() != 0 && bytes < 1024) {
      throw BYTES.refuse(text, "is ambiguous without a unit");
    }
    return bytes;
  }

  /** Reads a duration that is not negative and has a unit: 250ms, 1.5s or PT1S. */
  public static Duration duration(String text) {
    String trimmed = Spelling.trim(text);
    if (Spelling.lower(trimmed).startsWith("p") && !trimmed.contains("-")) {
      try {
        return Duration.ofNanos(Duration.parse(trimmed).toNanos());
      } catch (DateTimeParseException | ArithmeticException e) {
        throw NANOS.refuse(text, "is not a duration");
      }
    }
    Reading reading = new Reading(text, NANOS);
    if (reading.unit.isEmpty() && reading.amount.signum() != 0) {
      throw NANOS.refuse(text, "is ambiguous without a unit");
    }
    return Duration.ofNanos(NANOS.toLong(text, reading.amount));
  }

  /** A number and its unit, multiplied out. */
  private static final class Reading {
    final BigDecimal amount;
    final String unit;

    Reading(String text, Kind kind) {
      // NFKC turns no-break and thin spaces, and full-width digits, into the ASCII ones.
      String plain = Normalizer.normalize(Spelling.trim(text), Normalizer.Form.NFKC);
      Matcher parts = QUANTITY.matcher(Spelling.lower(plain).replace('\u2019', '\''));
      if (plain.length() > LONGEST || !parts.matches()) {
        throw kind.refuse(text, plain.startsWith("-") ? "is negative" : "is not " + kind.noun);
      }
      unit = parts.group(3);
      Long factor = kind.units.get(unit);
      if (factor == null) {
        throw kind.refuse(text, "has an unknown unit");
      }
      String exponent = parts.group(2) == null ? "" : parts.group(2);
      String number = number(text, parts.group(1), kind, unit.isEmpty() && exponent.isEmpty());
      amount = new BigDecimal(number + exponent).multiply(BigDecimal.valueOf(factor));
    }

    /** Returns the digits without grouping, and with a point before any fraction. */
    private static String number(String text, String digits, Kind kind, boolean bare) {
      String fraction = digits.replace(',', '.');
      if (GROUPED_OR_FRACTION.matcher(digits).matches()) {
        String whole = fraction.replace(".", "");
        // One separator before three digits: a share is never a thousand, so it is a decimal mark.
        // In a count without a unit, a comma is grouping.
        if (kind.equals(SHARE)) {
          return fraction;
        }
        if (bare && digits.contains(",")) {
          return whole;
        }
        String small = new BigDecimal(fraction).stripTrailingZeros().toPlainString();
        throw kind.refuse(
            text,
            "is ambiguous: the number could be "
                + whole
                + " or "
                + (small.equals(fraction) ? small + "0" : small));
      }
      if (UNGROUPED.matcher(digits).matches()) {
        return fraction;
      }
      Matcher grouped = GROUPED.matcher(digits);
      if (!grouped.matches()) {
        throw kind.refuse(text, "has a separator in an odd place");
      }
      String whole = grouped.group(1).replace(grouped.group(2), "");
      return grouped.group(3) == null ? whole : whole + "." + grouped.group(3);
    }
  }

  /** What is being measured, with its units. */
  private static final class Kind {
    final String noun;
    final String examples;
    final Map<String, Long> units = new HashMap<>();

    Kind(String noun, String examples) {
      this.noun = noun;
      this.examples = examples;
    }

    Kind unit(long factor, String... names) {
      for (String name : names) {
        units.put(name, factor);
      }
      return this;
    }

    long toLong(String text, BigDecimal amount) {
      if (amount.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
        throw refuse(text, "is too large");
      }
      return amount.setScale(0, RoundingMode.HALF_UP).longValue();
    }

    IllegalArgumentException refuse(String text, String cause) {
      return new IllegalArgumentException(
          "'" + text + "' " + cause + ". Write " + noun + " such as " + examples + ".");
    }
  }
}
