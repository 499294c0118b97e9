package io.bloomgate.filter;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** SISMEMBER of an absent key, on a {@code redis-server} from the PATH that is started here. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
public class RedisSetBenchmark {
  private static final String LOOPBACK = "127.0.0.1";
  private static final String SET = "emails";
  private static final int BATCH = 10_000;
  private static final int TIMEOUT_MILLIS = 60_000;

  @Param("10M")
  public String keys;

  private Process server;
  private Jedis redis;
  private long next;

  @Setup
  public void fill() throws IOException, InterruptedException {
    start();
    int count = Emails.count(keys);
    long before = usedMemory();
    for (int from = 0; from < count; from += BATCH) {
      redis.sadd(SET, Emails.range(from, Math.min(BATCH, count - from)));
    }
    // While its table is being doubled Redis holds two, and each lookup moves one bucket.
    String[] probes = Emails.range(count, BATCH);
    long filled = usedMemory();
    for (int asked = 0; asked < count && usedMemory() > filled - count; asked += BATCH) {
      redis.smismember(SET, probes);
    }
    Emails.report(
        "Redis set", key -> redis.sismember(SET, key), count, usedMemory() - before, 10_000);
    next = count;
  }

  @Benchmark
  public boolean absent() {
    return redis.sismember(SET, Emails.of(next++));
  }

  @TearDown
  public void stop() throws InterruptedException {
    redis.close();
    server.destroyForcibly().waitFor();
  }

  private void start() throws IOException, InterruptedException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getAllByName(LOOPBACK)[0])) {
      port = free.getLocalPort();
    }
    List<String> command =
        List.of("redis-server", "--bind", LOOPBACK, "--port", String.valueOf(port), "--save", "");
    server = new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
    Runtime.getRuntime().addShutdownHook(new Thread(server::destroyForcibly));
    for (int attempt = 1; redis == null; attempt++) {
      Thread.sleep(50);
      try {
        Jedis client = new Jedis(LOOPBACK, port, TIMEOUT_MILLIS);
        client.ping();
        redis = client;
      } catch (JedisConnectionException notListeningYet) {
        if (attempt == 100 || !server.isAlive()) {
          throw new IOException("redis-server did not start: " + command, notListeningYet);
        }
      }
    }
  }

  private long usedMemory() {
    return Long.parseLong(redis.info("memory").replaceAll("(?s).*\\bused_memory:(\\d+).*", "$1"));
  }
}
