package io.bloomgate.jdbc;

import io.bloomgate.Turns;
import io.bloomgate.contract.Rig;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.redisson.Redisson;
import org.redisson.api.RBloomFilter;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import redis.clients.jedis.Jedis;

/** An absent key with {@code writers = redis}, beside a bare PING, PostgreSQL and Redisson. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 20, time = 1)
@Measurement(iterations = 11, time = 1)
@Fork(1)
public class RedisBenchmark {
  private static final int ROWS = 20_000;
  private static final int KEYS = 1 << 12;

  /** The server, and keys that are not in the table. */
  @State(Scope.Benchmark)
  public static class Redis {
    private final String[] keys = new String[KEYS];
    private RedisServer server;
    private Jedis jedis;
    private Socket socket;
    private byte[] lookup;
    private final byte[] reply = new byte[8192];
    private int next;

    @Setup
    public void start() throws IOException {
      server = RedisServer.redis();
      jedis = new Jedis("127.0.0.1", server.port());
      socket = new Socket(InetAddress.getLoopbackAddress(), server.port());
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(500);
      jedis.setbit("bits", 200_000, true);
      lookup =
          (inResp("BITFIELD_RO bits GET i64 0" + " GET u1 123456".repeat(7))
                  + inResp("INFO replication"))
              .getBytes(StandardCharsets.US_ASCII);
      for (int i = 0; i < KEYS; i++) {
        keys[i] = Users.email(ROWS + 1 + i);
      }
    }

    private static String inResp(String command) {
      List<String> words = List.of(command.split(" "));
      return words.stream()
          .map(word -> "$" + word.length() + "\r\n" + word + "\r\n")
          .collect(Collectors.joining("", "*" + words.size() + "\r\n", ""));
    }

    /** The least that a lookup's two commands can cost: ready bytes out, and nothing parsed. */
    int onBareSocket() throws IOException {
      socket.getOutputStream().write(lookup);
      return socket.getInputStream().read(reply);
    }

    String key() {
      return keys[next++ & (KEYS - 1)];
    }

    @TearDown
    public void stop() throws IOException {
      jedis.close();
      socket.close();
      server.close();
    }
  }

  /** The table, through the plain driver and through Bloomgate. */
  @State(Scope.Benchmark)
  public static class Table {
    private Rig rig;
    private Connection plain;
    private Connection guarded;

    /** Replaces the keys that the filter claims, so that every lookup is answered. */
    @Setup
    public void create(Redis redis) throws SQLException {
      rig = Users.create(Server.POSTGRESQL, ROWS).set("audit-rate", "0");
      plain = rig.oracle();
      guarded = rig.set("writers", "redis").set("redis.url", redis.server.url()).armed();
      for (int i = 0, number = ROWS + 1; i < KEYS; number++) {
        long before = rig.count("Answered");
        redis.keys[i] = Users.email(number);
        Rig.finds(guarded, redis.keys[i]);
        i += (int) (rig.count("Answered") - before);
      }
    }

    @TearDown
    public void close() throws SQLException {
      System.out.printf("%n%d answered, %d passed%n", rig.count("Answered"), rig.count("Passed"));
      rig.close();
    }
  }

  /** The same keys in Redisson's filter, which does not notice a rollback. */
  @State(Scope.Benchmark)
  public static class Rival {
    private RedissonClient client;
    private RBloomFilter<String> filter;

    @Setup
    public void fill(Redis redis) {
      Config config = new Config();
      config.useSingleServer().setAddress(redis.server.url());
      client = Redisson.create(config);
      filter = client.getBloomFilter("emails", StringCodec.INSTANCE);
      filter.tryInit(ROWS, 0.01);
      filter.add(IntStream.rangeClosed(1, ROWS).mapToObj(Users::email).toList());
    }

    @TearDown
    public void close() {
      client.shutdown();
    }
  }

  @Benchmark
  public void absent(Redis redis, Table table, Rival rival, Turns turns) throws Exception {
    take(turns, "PING", () -> redis.jedis.ping());
    take(turns, "bare socket", redis::onBareSocket);
    take(turns, "answered", () -> Users.finds(table.guarded, redis.key()));
    take(turns, "PostgreSQL", () -> Users.finds(table.plain, redis.key()));
    take(turns, "Redisson", () -> rival.filter.contains(redis.key()));
  }

  private static void take(Turns turns, String name, Callable<?> roundTrip) throws Exception {
    turns.take(
        name,
        200,
        count -> {
          for (int i = 0; i < count; i++) {
            roundTrip.call();
          }
        });
  }
}
