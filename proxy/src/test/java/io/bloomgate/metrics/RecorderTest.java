package io.bloomgate.metrics;

import static io.bloomgate.metrics.Lane.BYPASSED;
import static io.bloomgate.metrics.Lane.GUARDED;
import static io.bloomgate.metrics.Outcome.ANSWERED;
import static io.bloomgate.metrics.Outcome.EMPTY;
import static io.bloomgate.metrics.Outcome.FOUND;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.codahale.metrics.Snapshot;
import com.codahale.metrics.Timer;
import io.bloomgate.runtime.Log;
import io.bloomgate.testing.Eventually;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecorderTest {
  private static final String SQL = "SELECT 1 FROM users WHERE email = ?";

  @TempDir Path dir;
  private final AtomicLong clock = new AtomicLong();

  @AfterEach
  void restoreLog() {
    Log.sendTo(null);
  }

  @Test
  void countsEveryCallOnceWhileSavesAndReportersInterleave() throws Exception {
    try (Recorder recorder = new Recorder(dir, clock::get)) {
      Series series = recorder.series("db", SQL, "users.email", "emails");
      List<Thread> threads = new ArrayList<>();
      for (int t = 0; t < 4; t++) {
        Thread thread =
            new Thread(
                () -> {
                  for (int i = 0; i < 100_000; i++) {
                    series.record(GUARDED, i % 2 == 0 ? ANSWERED : FOUND, 100L * i);
                  }
                });
        thread.start();
        threads.add(thread);
      }
      while (threads.stream().anyMatch(Thread::isAlive)) {
        clock.addAndGet(200_000_000);
        recorder.save();
        timers().values().forEach(Timer::getSnapshot);
      }
    }
    assertThat(count(dir, ANSWERED)).isEqualTo(200_000);
    assertThat(count(dir, FOUND)).isEqualTo(200_000);
    assertThat(lines(dir, "series")).hasSize(1);
  }

  @Test
  void timersShowTruePercentilesAndLeaveAtClose() {
    try (Recorder recorder = Recorder.open(dir)) {
      Series series = recorder.series("db", SQL, "users.email", "emails");
      for (int i = 1; i <= 100_000; i++) {
        series.record(GUARDED, FOUND, 1000L * i);
      }
      assertThat(timers().keySet())
          .singleElement()
          .asString()
          .matches("bloomgate\\.db\\.emails\\.[0-9a-f]{8}\\.guarded\\.found");
      Timer timer = timers().values().iterator().next();
      Snapshot snapshot = timer.getSnapshot();
      assertThat(timer.getCount()).isEqualTo(100_000);
      assertThat(snapshot.getMedian()).isCloseTo(50e6, withinPercentage(1));
      assertThat(snapshot.get95thPercentile()).isCloseTo(95e6, withinPercentage(1));
      assertThat(snapshot.getMean()).isCloseTo(50e6, withinPercentage(1));
    }
    assertThat(timers()).isEmpty();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().startsWith("bloomgate-recorder"));
  }

  @Test
  void recordingAllocatesNothingInASteadyState() {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    try (Recorder recorder = new Recorder(dir, clock::get)) {
      Series series = recorder.series("db", SQL, "users.email", "emails");
      long allocated = 0;
      for (int round = 0; round < 2; round++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 100_000; i++) {
          series.record(GUARDED, i % 2 == 0 ? ANSWERED : FOUND, 100L * i);
        }
        allocated = threads.getCurrentThreadAllocatedBytes() - before;
      }
      assertThat(allocated).isLessThan(10_000);
    }
  }

  @Test
  void aWeekOfOneBusyTimerStaysUnder250Kilobytes() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    try (Recorder recorder = new Recorder(dir, clock::get)) {
      Series series = recorder.series("db", SQL, "users.email", null);
      while (clock.get() < DAYS.toNanos(7)) {
        long step = Math.max(500_000_000, Math.min(clock.get() / 20, MINUTES.toNanos(60)));
        for (int i = 0; i < 5_000; i++) {
          series.record(BYPASSED, EMPTY, (long) (1e6 * Math.exp(0.5 * random.nextGaussian())));
        }
        clock.addAndGet(step);
        recorder.save();
      }
    }
    assertThat(lines(dir, "interval")).hasSizeBetween(300, 400);
    assertThat(Files.size(onlyFile(dir))).isLessThan(250_000);
  }

  @Test
  void endlessShapesShareASeriesAndLeaveRoomForGuards() throws IOException {
    try (Recorder recorder = new Recorder(dir, clock::get)) {
      for (int i = 0; i < 3000; i++) {
        recorder.series("db", "SELECT c" + i, "t" + i + ".c", null).record(BYPASSED, EMPTY, 1000);
        if (i == 600) {
          recorder.series("db", SQL, "users.email", "emails").record(GUARDED, ANSWERED, 100);
        }
      }
    }
    assertThat(lines(dir, "series")).hasSizeLessThan(1000).anyMatch(f -> f[6].equals(SQL));
    assertThat(count(dir, EMPTY)).isEqualTo(3000);
  }

  @Test
  void timeInEachStateIsExactAndASwitchOfModeStandsAlone() throws IOException {
    AtomicReference<String> mode = new AtomicReference<>("SHADOW");
    try (Recorder recorder = new Recorder(dir, clock::get)) {
      recorder.watch("db", "g", () -> new GuardSample("t.c", mode.get(), 1, 64, 0.01, 0.01, 0));
      recorder.stateChanged("db", "g", "BUILDING", "scanning\nt");
      clock.addAndGet(7);
      recorder.stateChanged("db", "g", "ARMED", "");
      clock.addAndGet(100);
      recorder.save();
      mode.set("COMPARE");
      clock.addAndGet(10);
      recorder.save();
      clock.addAndGet(1);
    }
    assertThat(lines(dir, "interval").stream().map(f -> f[3]))
        .containsExactly("steady", "mixed", "steady");
    assertThat(lines(dir, "state").stream().map(f -> f[3] + " " + f[4] + " " + f[5]))
        .containsExactly("BUILDING 7 scanning t", "ARMED 100 ", "ARMED 10 ", "ARMED 1 ");
  }

  @Test
  void anUnusableDirectoryIsLoggedOnceAndTheTimersGoOn() throws IOException {
    List<String> log = new ArrayList<>();
    Log.sendTo(log::add);
    Path notADirectory = Files.createFile(dir.resolve("file"));
    try (Recorder recorder = Recorder.open(notADirectory)) {
      recorder.series("db", SQL, "users.email", null).record(BYPASSED, EMPTY, -1);
      assertThat(timers().values()).singleElement().returns(1L, Timer::getCount);
    }
    assertThat(log).singleElement().asString().contains(notADirectory.toString(), "record.dir");
  }

  @Test
  void exitSavesEverythingAndAKillKeepsWhatWasSaved() throws Exception {
    assertThat(run("", "exit")).isEmpty();
    assertThat(count(dir.resolve("exit"), FOUND)).isEqualTo(1001);
    run("", "halt");
    assertThat(count(dir.resolve("halt"), FOUND)).isBetween(1000L, 1001L);
  }

  @Test
  void aFullDiskEndsTheFileAtAWholeIntervalAndSparesTheApplication() throws Exception {
    assertThat(run("ulimit -f 8; ", "fill").lines())
        .satisfiesExactly(
            line -> assertThat(line).contains("has stopped", "IOException"),
            line -> assertThat(line).isEqualTo("still running"));
    assertThat(Files.readString(onlyFile(dir.resolve("fill")))).containsPattern("\nend\t\\w+\n\\z");
    assertThat(count(dir.resolve("fill"), FOUND)).isGreaterThanOrEqualTo(1000);
  }

  private String run(String limits, String ending) throws Exception {
    Process process =
        new ProcessBuilder(
                "sh",
                "-c",
                limits + "exec \"$@\"",
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Application.class.getName(),
                dir.resolve(ending).toString(),
                ending)
            .start();
    try (var output = process.inputReader()) {
      String text = String.join("\n", output.lines().toList());
      assertThat(process.waitFor(30, SECONDS)).isTrue();
      assertThat(process.exitValue()).isZero();
      return text;
    }
  }

  /** Records, and ends without closing its recorder. */
  public static final class Application {
    public static void main(String[] args) throws Exception {
      Log.sendTo(System.out::println);
      Path dir = Path.of(args[0]);
      Recorder recorder = Recorder.open(dir);
      Series series = recorder.series("db", SQL, "users.email", null);
      for (int i = 0; i < 1000; i++) {
        series.record(BYPASSED, FOUND, 1000);
      }
      Eventually.until(
          "they are saved", () -> Files.readString(onlyFile(dir)).contains("\t1000\t"));
      series.record(BYPASSED, FOUND, 1000);
      if (args[1].equals("halt")) {
        Runtime.getRuntime().halt(0);
      } else if (args[1].equals("fill")) {
        for (int i = 0; i < 300; i++) {
          recorder.series("db", SQL + i, "users.email", null).record(BYPASSED, FOUND, 1000);
          recorder.save();
        }
        System.out.println("still running");
      }
    }

    private Application() {}
  }

  private static Map<String, Timer> timers() {
    return Metrics.registry().getTimers((name, metric) -> name.startsWith("bloomgate.db."));
  }

  private static long count(Path dir, Outcome outcome) throws IOException {
    return lines(dir, "latency").stream()
        .filter(fields -> fields[3].equals(outcome.name()))
        .mapToLong(fields -> Long.parseLong(fields[4]))
        .sum();
  }

  private static List<String[]> lines(Path dir, String kind) throws IOException {
    return Files.readAllLines(onlyFile(dir)).stream()
        .map(line -> line.split("\t", -1))
        .filter(fields -> fields[0].equals(kind))
        .toList();
  }

  private static Path onlyFile(Path dir) throws IOException {
    try (Stream<Path> files = Files.list(dir)) {
      return files.findFirst().orElseThrow();
    }
  }
}
