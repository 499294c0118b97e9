package io.bloomgate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * Times several ways of doing the same work in alternation, since a machine drifts between two runs
 * by more than the difference sought. It prints each way's time and its ratio to the first: the
 * median of the iterations, and their range. JMH's own score is that of one whole round.
 */
@State(Scope.Thread)
public class Turns {
  /** Does the work so many times over. */
  public interface Work {
    void run(int operations) throws Exception;
  }

  private static final class Way {
    final List<Double> iterations = new ArrayList<>();
    long nanos;
    long operations;
  }

  private final Map<String, Way> ways = new LinkedHashMap<>();

  public void take(String name, int operations, Work work) throws Exception {
    Way way = ways.computeIfAbsent(name, unused -> new Way());
    long start = System.nanoTime();
    work.run(operations);
    way.nanos += System.nanoTime() - start;
    way.operations += operations;
  }

  @TearDown(Level.Iteration)
  public void endIteration(IterationParams iteration) {
    for (Way way : ways.values()) {
      if (iteration.getType() == IterationType.MEASUREMENT) {
        way.iterations.add((double) way.nanos / way.operations);
      }
      way.nanos = 0;
      way.operations = 0;
    }
  }

  @TearDown
  public void print() {
    List<Double> first = ways.values().iterator().next().iterations;
    System.out.println();
    ways.forEach(
        (name, way) -> {
          List<Double> times = way.iterations.stream().sorted().toList();
          double[] ratios =
              IntStream.range(0, first.size())
                  .mapToDouble(i -> way.iterations.get(i) / first.get(i))
                  .sorted()
                  .toArray();
          System.out.printf(
              Locale.ROOT,
              "In turns: %-16s %,12.0f ns  %.4gx (%.4g to %.4g)%n",
              name,
              times.get(times.size() / 2),
              ratios[ratios.length / 2],
              ratios[0],
              ratios[ratios.length - 1]);
        });
  }
}
