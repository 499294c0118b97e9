package io.bloomgate.writers.redis;

import io.bloomgate.writers.redis.RedisUrl.Kind;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * The connections to one primary, one for each thread that is using it at once. After a failure
 * every trip fails at once, until {@link #mend} has got through again.
 */
final class Server {
  final Address address;

  private final RedisUrl url;
  private final Deque<Wire> idle = new ConcurrentLinkedDeque<>();
  private final Set<Wire> open = ConcurrentHashMap.newKeySet();
  private volatile @Nullable RedisFailure outage;
  private volatile boolean closed;

  Server(RedisUrl url, Address address) {
    this.url = url;
    this.address = address;
  }

  @Nullable RedisFailure outage() {
    return outage;
  }

  /** Makes one round trip, and returns the server's lineage (its replication id). */
  String send(int timeoutMillis, List<Command> commands) {
    RedisFailure known = outage;
    if (known != null) {
      throw known;
    }
    return attempt(timeoutMillis, commands);
  }

  /** Frees threads that are stuck, and ends an outage if Redis is back. */
  void mend() {
    // A method reference would load the class, and Jedis may be missing.
    for (Wire wire : open) {
      wire.cutIfOverdue();
    }
    try {
      if (outage != null) {
        attempt(Wire.QUICK, Arrays.asList());
        outage = null;
      }
    } catch (RedisFailure expected) {
      // The failure has been stored as the outage.
    }
  }

  private String attempt(int timeoutMillis, List<Command> commands) {
    try {
      Wire used = idle.pollFirst();
      if (used != null) {
        long start = System.nanoTime();
        try {
          return over(used, timeoutMillis, commands);
        } catch (RedisFailure failure) {
          // Servers hang up on idle connections, and all our commands can be repeated.
          dropIdle();
          if (System.nanoTime() - start > Wire.QUICK * 1_000_000L / 2) {
            throw failure;
          }
        }
      }
      Wire fresh = connect(url, address, url.kind == Kind.CLUSTER ? Kind.CLUSTER : Kind.SINGLE);
      open.add(fresh);
      return over(fresh, timeoutMillis, commands);
    } catch (RedisFailure failure) {
      outage = failure;
      throw failure;
    }
  }

  static Wire connect(RedisUrl url, Address address, Kind expected) {
    try {
      return new Wire(url, address, expected);
    } catch (LinkageError e) {
      throw RedisFailure.lasting(
          "writers = redis needs Jedis; add redis.clients:jedis, version 8, to the class path");
    } catch (NumberFormatException e) {
      throw RedisFailure.lasting("the server at " + address + " is not Redis; correct redis.url");
    }
  }

  static int slotOf(String tag) {
    try {
      return Wire.slotOf(tag);
    } catch (LinkageError e) {
      return 0; // The first connection reports that Jedis is missing.
    }
  }

  private String over(Wire wire, int timeoutMillis, List<Command> commands) {
    boolean sound = false;
    try {
      String lineage = wire.send(commands, timeoutMillis);
      sound = true;
      return lineage;
    } finally {
      if (sound) {
        idle.addFirst(wire);
      } else {
        drop(wire);
      }
      if (closed) {
        dropIdle();
      }
    }
  }

  private void dropIdle() {
    for (Wire wire = idle.poll(); wire != null; wire = idle.poll()) {
      drop(wire);
    }
  }

  private void drop(Wire wire) {
    open.remove(wire);
    wire.cut();
  }

  /** A write that was already under way still gets through, on a connection that is not kept. */
  void close() {
    closed = true;
    dropIdle();
  }
}
