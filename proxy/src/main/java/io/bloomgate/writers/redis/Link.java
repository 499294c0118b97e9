package io.bloomgate.writers.redis;

import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/**
 * The connections to Redis, one for each thread that is using it at once. After a failure every
 * trip fails at once, until {@link #mend} has got through again.
 */
public final class Link {
  /** The timeout for a trip that the application waits for. */
  public static final int QUICK = 500;

  /** For allocating and uploading a filter. */
  public static final int PATIENT = 5_000;

  private final @Nullable String setting;
  private final Deque<Wire> idle = new ConcurrentLinkedDeque<>();
  private final Set<Wire> open = ConcurrentHashMap.newKeySet();
  private volatile @Nullable RedisFailure outage;
  private volatile boolean closed;

  public Link(@Nullable String setting) {
    this.setting = setting;
  }

  public RedisUrl url() {
    return new RedisUrl(setting);
  }

  public @Nullable RedisFailure outage() {
    return outage;
  }

  /** Makes one round trip, and returns the server's lineage (its replication id). */
  public String send(int timeoutMillis, List<Command> commands) {
    RedisFailure known = outage;
    if (known != null) {
      throw known;
    }
    return attempt(timeoutMillis, commands);
  }

  public String send(Command... commands) {
    return send(QUICK, Arrays.asList(commands));
  }

  /** Frees threads that are stuck, and ends an outage if Redis is back. */
  public void mend() {
    // A method reference would load the class, and Jedis may be missing.
    for (Wire wire : open) {
      wire.cutIfOverdue();
    }
    try {
      if (outage != null) {
        attempt(QUICK, Arrays.asList());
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
          if (System.nanoTime() - start > QUICK * 1_000_000L / 2) {
            throw failure;
          }
        }
      }
      return over(connect(), timeoutMillis, commands);
    } catch (RedisFailure failure) {
      outage = failure;
      throw failure;
    }
  }

  private Wire connect() {
    RedisUrl url = url();
    try {
      Wire wire = new Wire(url, QUICK);
      open.add(wire);
      return wire;
    } catch (LinkageError e) {
      throw RedisFailure.lasting(
          "writers = redis needs Jedis; add redis.clients:jedis, version 8, to the class path");
    } catch (NumberFormatException e) {
      throw RedisFailure.lasting("the server at " + url + " is not Redis; correct redis.url");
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
  public void close() {
    closed = true;
    dropIdle();
  }
}
