package io.bloomgate.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;

/** Figures as people read them: three digits, in ASCII, and the same in every locale. */
public final class Units {
  private static final String[] TIME_UNITS = {"ns", "us", "ms", "s", "min", "h", "days"};
  private static final double[] TIME_STEPS = {1000, 1000, 1000, 60, 60, 24};
  private static final String[] BYTE_UNITS = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private Units() {}

  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  public static String plural(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** Rounds to 100% only if the share is exactly 1. */
  public static String percent(double share) {
    return share > 0.999 && share < 1 ? percentDown(share) : digits(100 * share) + "%";
  }

  /** For a share that must not seem to reach a threshold that it misses. */
  static String percentDown(double share) {
    BigDecimal percent = BigDecimal.valueOf(share).movePointRight(2);
    return plain(percent.round(new MathContext(3, RoundingMode.DOWN))) + "%";
  }

  public static String bytes(long bytes) {
    double value = (double) bytes;
    int unit = 0;
    for (; value >= 999.5; unit++) {
      value /= 1024;
    }
    return digits(value) + " " + BYTE_UNITS[unit];
  }

  public static String time(double nanos) {
    double value = nanos;
    int unit = 0;
    for (; unit < TIME_STEPS.length && Math.abs(value) >= TIME_STEPS[unit] * 0.9995; unit++) {
      value /= TIME_STEPS[unit];
    }
    return digits(value) + " " + TIME_UNITS[unit];
  }

  static String change(double nanos) {
    return nanos == 0 ? "0" : (nanos > 0 ? "+" : "") + time(nanos);
  }

  public static String digits(double value) {
    return plain(BigDecimal.valueOf(value).round(THREE_DIGITS));
  }

  private static String plain(BigDecimal value) {
    return value.stripTrailingZeros().toPlainString();
  }
}
