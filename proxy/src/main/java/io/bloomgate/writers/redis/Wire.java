package io.bloomgate.writers.redis;

import io.bloomgate.runtime.Log;
import io.bloomgate.writers.redis.RedisUrl.Kind;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.args.Rawable;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.JedisClusterCRC16;

/** One connection to Redis, for one thread at a time. No other class needs Jedis to load. */
public final class Wire {
  static final int QUICK = 500;

  private final RedisUrl url;
  private final Address address;
  private final Connection connection;

  /** Stands in for the replication id of a server that has none. A restart changes it. */
  private final @Nullable String process;

  /** When the trip under way will have taken too long, or zero. */
  private volatile long dueBy;

  private final Command info = new Command("INFO", "replication");

  /** The last reply to {@link #info}, which is the same until a replica moves, and what it said. */
  private byte[] lastInfo = {};

  private String lineage = "";

  @SuppressWarnings("deprecation") // The newer TLS options ignore javax.net.ssl.keyStore.
  Wire(RedisUrl url, Address address, Kind expected) {
    this.url = url;
    this.address = address;
    try {
      connection =
          new Connection(
              new HostAndPort(address.host, address.port),
              DefaultJedisClientConfig.builder()
                  .serverDefaultProtocol()
                  .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
                  .timeoutMillis(QUICK)
                  .ssl(url.tls)
                  .build());
    } catch (JedisException e) {
      throw unreachable(address, e);
    }
    try {
      process = greet(expected);
    } catch (RuntimeException e) {
      cut();
      throw e;
    }
  }

  private @Nullable String greet(Kind expected) {
    Command about = new Command("INFO", "server");
    // The credentials are the primary's. Sentinels often have none, and then refuse any.
    if (url.password != null && (expected != Kind.SENTINEL || isRefused(about))) {
      Command auth = url.user == null ? new Command("AUTH") : new Command("AUTH", url.user);
      ask(auth.with(url.password));
    }
    String server = ask(about).text();
    Kind found =
        server.contains("_mode:cluster")
            ? Kind.CLUSTER
            : server.contains("_mode:sentinel") ? Kind.SENTINEL : Kind.SINGLE;
    if (found != expected) {
      throw RedisFailure.lasting(
          address + " is " + found.server + "; write redis.url as " + found.form);
    }
    if (url.database != 0 && found == Kind.SINGLE) {
      ask(new Command("SELECT", url.database));
    }
    String now = field(server, "server_time_usec:");
    String uptime = field(server, "uptime_in_seconds:");
    return now == null || uptime == null
        ? null
        : field(server, "process_id:")
            + "@"
            + (Long.parseLong(now) / 1_000_000 - Long.parseLong(uptime));
  }

  private boolean isRefused(Command command) {
    exchange(Arrays.asList(), command, QUICK);
    return command.failed();
  }

  /** For a command that concerns no filter, so that any server will do. */
  Command ask(Command command) {
    exchange(Arrays.asList(), command, QUICK);
    return command.confirm();
  }

  static int slotOf(String tag) {
    return JedisClusterCRC16.getCRC16(tag) % 16384;
  }

  /**
   * Sends the commands in one round trip, and returns the server's lineage (its replication id).
   *
   * <p>A filter survives a restart from an old snapshot, and the promotion of a stale replica, with
   * keys missing. The replication id does not, and never comes back. So it is read last.
   */
  public String send(List<Command> commands, int timeoutMillis) {
    exchange(commands, info, timeoutMillis);
    byte[] reply = info.confirm().raw();
    if (reply.length == 0 || !Arrays.equals(reply, lastInfo)) {
      lineage = lineageIn(info.text());
      lastInfo = reply;
    }
    return lineage;
  }

  private String lineageIn(String replication) {
    if (!replication.contains("\nrole:master")) {
      throw RedisFailure.passing(
          "Redis at "
              + address
              + " is a replica; "
              + (url.kind == Kind.SINGLE
                  ? "point redis.url at the primary"
                  : "answers resume when the failover has ended"));
    }
    String id = field(replication, "master_replid:");
    id = id != null ? id : process;
    if (id == null) {
      throw RedisFailure.lasting(
          "the server at " + address + " does not show when it restarts; use Redis 6 or later");
    }
    return id;
  }

  private void exchange(List<Command> commands, Command last, int timeoutMillis) {
    dueBy = (System.nanoTime() + 10_000_000L * timeoutMillis) | 1;
    try {
      if (connection.getSoTimeout() != timeoutMillis) {
        connection.setSoTimeout(timeoutMillis);
      }
      commands.forEach(this::write);
      write(last);
      List<Object> replies = connection.getMany(commands.size() + 1);
      for (int i = 0; i < replies.size(); i++) {
        Object reply = replies.get(i);
        String error = reply instanceof Exception ? "" + ((Exception) reply).getMessage() : null;
        (i < commands.size() ? commands.get(i) : last).replied(reply, error);
      }
    } catch (RuntimeException e) {
      throw unreachable(address, e);
    } finally {
      dueBy = 0;
    }
  }

  /** Jedis would copy each array that it is given bare, and a lookup has about thirty. */
  private void write(Command command) {
    byte[] name = Command.bytes(command.name);
    CommandArguments all = new CommandArguments(() -> name);
    for (byte[] argument : command.arguments) {
      all.add((Rawable) () -> argument);
    }
    connection.sendCommand(all);
  }

  public static @Nullable String field(String info, String label) {
    int start = info.indexOf(label);
    int end = start < 0 ? -1 : info.indexOf('\r', start);
    return end < 0 ? null : info.substring(start + label.length(), end);
  }

  private static RedisFailure unreachable(Address address, RuntimeException failure) {
    Throwable[] others = failure.getSuppressed();
    Throwable cause = failure.getCause();
    cause = cause != null ? cause : others.length > 0 ? others[0] : failure;
    return RedisFailure.passing(
        "Redis at "
            + address
            + " cannot be reached ("
            + Log.describe(cause)
            + "); it is tried again, so check "
            + (cause instanceof SSLException
                ? "that it uses TLS, with a certificate for this host that the JVM trusts"
                : "that it runs and that redis.url is right"));
  }

  /** A socket's timeout does not cover writes, which wait for ever on a silent network. */
  public void cutIfOverdue() {
    long due = dueBy;
    if (due != 0 && System.nanoTime() - due > 0) {
      cut();
    }
  }

  public void cut() {
    try {
      connection.forceDisconnect();
    } catch (IOException | RuntimeException expected) {
      // It is unusable either way.
    }
  }
}
