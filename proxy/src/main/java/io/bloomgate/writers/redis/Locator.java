package io.bloomgate.writers.redis;

import io.bloomgate.writers.redis.RedisUrl.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Asks the sentinels, or a cluster's nodes, where the primaries are. For one thread. */
final class Locator {
  /** Each silent one costs a timeout, during which no filter is tended. */
  private static final int TRIES = 3;

  private final RedisUrl url;

  /** Whom to ask. The first is the one that {@code wire} leads to. */
  private List<Address> informants;

  private volatile @Nullable Wire wire;

  Locator(RedisUrl url) {
    this.url = url;
    informants = new ArrayList<>(url.addresses);
  }

  /**
   * Returns the primaries by the first slot of each range, from zero on.
   *
   * @param troubled whether the last reply has proved useless. Its source may be cut off from the
   *     rest, so another is asked.
   */
  Map<Integer, Address> primaries(boolean troubled) {
    if (troubled && wire != null && informants.size() > 1) {
      turnToNext();
    }
    for (int left = troubled ? Math.min(TRIES, informants.size()) : 1; ; left--) {
      try {
        return ask(informants.get(0));
      } catch (RedisFailure failure) {
        turnToNext();
        if (left == 1) {
          throw failure;
        }
      }
    }
  }

  private void turnToNext() {
    hangUp();
    Collections.rotate(informants, -1);
  }

  private Map<Integer, Address> ask(Address informant) {
    Wire open = wire;
    if (open == null) {
      open = Server.connect(url, informant, url.kind);
      wire = open;
    }
    if (url.kind == Kind.CLUSTER) {
      return shards(informant, open.ask(new Command("CLUSTER", "SLOTS")).list());
    }
    List<?> primary = open.ask(new Command("SENTINEL", "get-master-addr-by-name", url.name)).list();
    if (primary.size() < 2) {
      throw RedisFailure.lasting(
          "the sentinel at "
              + informant
              + " knows no primary by the NAME in redis.url; correct it");
    }
    return Collections.singletonMap(0, address(informant, primary));
  }

  /** Each range is its first slot, its last, its primary and its replicas. */
  private Map<Integer, Address> shards(Address informant, List<?> ranges) {
    TreeMap<Integer, Address> primaries = new TreeMap<>();
    Set<Address> nodes = new LinkedHashSet<>(informants);
    Set<Address> current = new LinkedHashSet<>(url.addresses);
    current.add(informant);
    for (Object each : ranges) {
      List<?> range = (List<?>) each;
      primaries.put(((Long) range.get(0)).intValue(), address(informant, (List<?>) range.get(2)));
      range.stream().skip(2).forEach(node -> current.add(address(informant, (List<?>) node)));
    }
    if (primaries.isEmpty()) {
      throw RedisFailure.passing(
          "the cluster of " + informant + " has no slots assigned; finish creating it");
    }
    // The nodes in the URL may all be replaced in time. The order stays, so each gets its turn.
    nodes.addAll(current);
    nodes.retainAll(current);
    informants = new ArrayList<>(nodes);
    // A slot that nobody serves goes to a neighbour, which says so.
    primaries.putIfAbsent(0, primaries.firstEntry().getValue());
    return primaries;
  }

  /** A node that does not know its own host leaves it out. */
  private static Address address(Address informant, List<?> node) {
    String host = node.get(0) == null ? "" : Command.text(node.get(0));
    return new Address(
        host.isEmpty() ? informant.host : host, Integer.parseInt(Command.text(node.get(1))));
  }

  /** From any thread. */
  void hangUp() {
    Wire open = wire;
    wire = null;
    if (open != null) {
      open.cut();
    }
  }
}
