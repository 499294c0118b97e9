package io.bloomgate.writers.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.writers.redis.RedisUrl.Kind;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The primaries that {@code redis.url} leads to: one, or one for each range of a cluster's slots.
 *
 * <p>Only {@link #mend} asks where they are, so no statement waits for a sentinel or follows a
 * redirection. Being out of date is safe: a filter counts only on the server whose lineage it has.
 */
final class Primaries {
  /** A primary that has been superseded may go on serving, so ask even while all seems well. */
  private static final long REFRESH = SECONDS.toNanos(1);

  private @Nullable RedisUrl url;
  private @Nullable Locator locator;

  /** By the first slot of each range. Replaced, never changed. */
  private volatile NavigableMap<Integer, Server> servers = new TreeMap<>();

  /** Why none has been found. Null before the first try. */
  private volatile @Nullable RedisFailure unlocated;

  private volatile boolean doubted;
  private volatile boolean closed;
  private long nextRefresh = System.nanoTime();

  Primaries(@Nullable String setting) {
    try {
      RedisUrl parsed = new RedisUrl(setting);
      url = parsed;
      if (parsed.kind == Kind.SINGLE) {
        moveTo(parsed, Collections.singletonMap(0, parsed.addresses.get(0)));
      } else {
        locator = new Locator(parsed);
      }
    } catch (RedisFailure failure) {
      unlocated = failure;
    }
  }

  boolean isCluster() {
    return url != null && url.kind == Kind.CLUSTER;
  }

  int database() {
    return url == null ? 0 : url.database;
  }

  Server of(int slot) {
    Map.Entry<Integer, Server> range = servers.floorEntry(slot);
    if (range != null) {
      return range.getValue();
    }
    RedisFailure known = unlocated;
    throw known != null ? known : RedisFailure.passing("looking for the primary of redis.url");
  }

  @Nullable RedisFailure outage(int slot) {
    Map.Entry<Integer, Server> range = servers.floorEntry(slot);
    return range != null ? range.getValue().outage() : unlocated;
  }

  /** A server has said that a slot is not, or no longer, its own. */
  void doubt() {
    doubted = true;
  }

  /** Follows a failover or a migration, and mends each server. One thread calls this. */
  void mend() {
    if (locator != null && url != null) {
      locate(url, locator);
    }
    servers.values().stream().distinct().forEach(Server::mend);
    if (closed) {
      close();
    }
  }

  private void locate(RedisUrl setting, Locator asked) {
    boolean troubled =
        doubted
            || servers.isEmpty()
            || servers.values().stream().anyMatch(server -> server.outage() != null);
    if (troubled || System.nanoTime() - nextRefresh >= 0) {
      doubted = false;
      try {
        moveTo(setting, asked.primaries(troubled));
      } catch (RedisFailure failure) {
        // Primaries that are known go on serving without their sentinels.
        unlocated = failure;
      }
      nextRefresh = System.nanoTime() + REFRESH;
    }
  }

  private void moveTo(RedisUrl setting, Map<Integer, Address> ranges) {
    NavigableMap<Integer, Server> before = servers;
    Map<Address, Server> known = new HashMap<>();
    before.values().forEach(server -> known.put(server.address, server));
    NavigableMap<Integer, Server> after = new TreeMap<>();
    ranges.forEach(
        (first, address) ->
            after.put(first, known.computeIfAbsent(address, it -> new Server(setting, it))));
    servers = after;
    known.values().stream().filter(server -> !after.containsValue(server)).forEach(Server::close);
  }

  void close() {
    closed = true;
    servers.values().forEach(Server::close);
    if (locator != null) {
      locator.hangUp();
    }
  }
}
