package io.bloomgate.demo;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to run, as the command line chose it.
 *
 * @param timeBoxed whether a slow first run may cut the workloads short; the second always repeats
 *     exactly what the first sent
 * @param latency simulated, for each lookup
 * @param redis the URL of the Redis that two instances share, or null for one instance
 * @param page where the report goes, or null for the first place that will take it
 */
record Setup(
    LookupKey key,
    int rows,
    List<Workload> workloads,
    boolean timeBoxed,
    int clients,
    Duration latency,
    @Nullable String redis,
    @Nullable Path page) {
  int instances() {
    return redis == null ? 1 : 2;
  }
}
