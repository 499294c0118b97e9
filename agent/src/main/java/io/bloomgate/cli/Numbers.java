package io.bloomgate.cli;

import io.bloomgate.config.Quantities;
import java.time.Duration;
import java.util.function.Function;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options as the settings file reads its own. */
final class Numbers {
  private Numbers() {}

  static Duration duration(String text) {
    return read(text, Quantities::duration);
  }

  private static <T> T read(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  static final class Count implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return read(text, Quantities::count);
    }
  }

  static final class ProcessId implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      try {
        return Long.valueOf(text);
      } catch (NumberFormatException e) {
        throw new TypeConversionException(
            "'" + text + "' is not a process id. The status command shows the application's.");
      }
    }
  }

  static final class Share implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      double share = read(text, Quantities::share);
      if (share == 1 && !text.contains("100")) {
        throw new TypeConversionException("'" + text + "' is ambiguous. Write 1% or 100%.");
      }
      return share;
    }
  }

  static final class FalsePositiveRate implements ITypeConverter<Double> {
    @Override
    public Double convert(String text) {
      double rate = read(text, Quantities::share);
      if (rate <= 0 || rate >= 1) {
        throw new TypeConversionException(
            "'" + text + "' is not above 0 and below 100%. Write a rate such as 0.01 or 1%.");
      }
      return rate;
    }
  }
}
