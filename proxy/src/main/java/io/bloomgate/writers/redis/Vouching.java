package io.bloomgate.writers.redis;

import io.bloomgate.build.OwnWrites;
import io.bloomgate.catalog.Column;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/**
 * Lets a newcomer answer from a filter whose scan it did not witness. The newcomer begins to watch,
 * and only then leaves a random name in a hash beside the filter. A member that reads the name, and
 * <i>afterwards</i> finds its own watch unbroken, signs it. The two watches then overlap.
 *
 * <p>{@code READY} on the roster would not do: a paused member goes on showing it, while a stranger
 * comes, writes and goes.
 */
final class Vouching {
  private static final String ASKED = "asked";
  private static final String SIGNED = "signed";

  /** A field that ends all vouching for the filter, whatever other members sign. */
  private static final String DOUBTED = "doubted";

  private final SharedSeat seat;
  private final Membership membership;

  Vouching(SharedSeat seat) {
    this.seat = seat;
    membership = seat.membership;
  }

  /** Takes the next step on either side. One thread calls this. */
  void tend(SharedFilter filter) {
    boolean asks;
    boolean signs;
    synchronized (membership) {
      asks = filter.isWatchedLate();
      signs =
          seat.guards.stream().noneMatch(OwnWrites::isOff)
              && filter.hasLatecomer
              && filter.holders > 0
              && filter.isComplete();
    }
    try {
      if (seat.guards.stream().anyMatch(OwnWrites::hasMismatched)) {
        // Before any request, or a member that has seen no mismatch could sign first.
        doubt(filter);
      } else if (asks) {
        ask(filter);
      } else if (signs) {
        sign(filter);
      }
    } catch (RedisFailure | SQLException expected) {
      // It is tried again after the next poll, until the newcomer gives up and scans.
    }
  }

  private void ask(SharedFilter filter) {
    String name;
    synchronized (membership) {
      if (!filter.isWatchedLate()) {
        return;
      }
      name = filter.request != null ? filter.request : UUID.randomUUID().toString();
      filter.request = name;
    }
    byte[] key = filter.store.requestsKey;
    Command reply = new Command("HMGET", key, name, DOUBTED);
    send(filter, new Command("HSETNX", key, name, ASKED), reply);
    if (reply.list().get(1) != null) {
      membership.update(() -> filter.doubted = true);
    } else if (Command.text(reply.list().get(0)).equals(SIGNED)) {
      // A watch that has ended meanwhile took its request with it.
      membership.update(() -> filter.witness |= name.equals(filter.request));
      send(filter, new Command("HDEL", key, name));
    }
  }

  private void sign(SharedFilter filter) throws SQLException {
    byte[] key = filter.store.requestsKey;
    Command requests = new Command("HGETALL", key);
    filter.store.send(seat.link, Link.QUICK, requests);
    List<?> pairs = requests.list();
    List<Object> signatures = new ArrayList<>();
    for (int i = 0; i + 1 < pairs.size(); i += 2) {
      if (Command.text(pairs.get(i)).equals(DOUBTED)) {
        return;
      }
      if (Command.text(pairs.get(i + 1)).equals(ASKED)) {
        signatures.add(pairs.get(i));
        signatures.add(SIGNED);
      }
    }
    // A rebuild may have been ordered because the filter lacks keys.
    if (signatures.isEmpty() || membership.isBuilding() || !rereadCatalog()) {
      return;
    }
    if (hasDoubts(filter)) {
      doubt(filter);
    } else if (filter.isComplete()) {
      send(filter, new Command("HSET", key).with(signatures.toArray()));
    }
  }

  private void doubt(SharedFilter filter) {
    send(filter, new Command("HSET", filter.store.requestsKey, DOUBTED, ""));
  }

  private boolean rereadCatalog() throws SQLException {
    for (OwnWrites guard : seat.guards) {
      if (!guard.carryInto((keys, count) -> {})) {
        return false;
      }
    }
    return true;
  }

  /** Looks for the traces of a writer without Bloomgate, such as a migration before the deploy. */
  private boolean hasDoubts(SharedFilter filter) {
    for (OwnWrites guard : seat.guards) {
      Column column = guard.column();
      if (guard.hasMismatched() || column == null || !filter.columnsWhenReady.contains(column)) {
        return true;
      }
    }
    return false;
  }

  private void send(SharedFilter filter, Command... commands) {
    List<Command> all = new ArrayList<>(Arrays.asList(commands));
    all.add(new Command("PEXPIRE", filter.store.requestsKey, Store.EXPIRY_MILLIS));
    filter.store.send(seat.link, Link.QUICK, all);
  }
}
