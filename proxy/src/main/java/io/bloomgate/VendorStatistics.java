package io.bloomgate;

import io.bloomgate.dialect.Dialect;
import io.bloomgate.dialect.Statistics;
import org.jspecify.annotations.Nullable;

/** Internal: finds the reader of a server's statement statistics. */
public final class VendorStatistics {
  private VendorStatistics() {}

  /** Returns null if that kind of server keeps none that can be read. */
  public static Statistics.@Nullable Source of(Dialect dialect) {
    return Vendors.first(
        vendor ->
            vendor.family() == dialect.family() && vendor instanceof Statistics.Source
                ? (Statistics.Source) vendor
                : null);
  }
}
