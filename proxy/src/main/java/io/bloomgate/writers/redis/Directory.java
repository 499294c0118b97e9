package io.bloomgate.writers.redis;

import io.bloomgate.filter.Sizing;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The Redis hash that lists a column's filters. It only helps processes to find them: losing it, or
 * sharing it with another database, cannot cause a wrong answer.
 */
public final class Directory {
  private static final SecureRandom IDS = new SecureRandom();

  private final Link link;
  private final String key;
  private volatile String lineage = "";

  public Directory(Link link) {
    this.link = link;
    key = link.prefix;
  }

  /** As of the last {@link #read}; empty before the first. */
  public String lineage() {
    return lineage;
  }

  /**
   * Returns the filters that exist and may be intact, and removes the others from the directory.
   */
  public List<Store> read() {
    Command all = new Command("HGETALL", key);
    lineage = link.send(all);
    List<?> pairs = all.confirm().list();
    List<Store> found = new ArrayList<>();
    for (int i = 0; i + 1 < pairs.size(); i += 2) {
      Listing listing = Listing.parse(Command.text(pairs.get(i)), Command.text(pairs.get(i + 1)));
      if (listing == null) {
        continue;
      }
      Store store = storeOf(listing);
      Command exists = new Command("EXISTS", store.key);
      if (link.send(exists).equals(listing.lineage) && exists.confirm().number() == 1) {
        found.add(store);
      } else {
        destroy(store);
      }
    }
    return found;
  }

  private Store storeOf(Listing listing) {
    return listing.kind.equals(Listing.BLOOM)
        ? new BloomStore(key, listing)
        : new BitmapStore(key, listing);
  }

  /** Creates an empty filter of the best kind that the server has. It is not listed yet. */
  public Store create(long capacity, double rate, long maxBytes, long terms, boolean extended) {
    Command bloom = new Command("BF.MEXISTS", key + ":none", "");
    String current = link.send(bloom);
    Sizing sizing = Sizing.of(capacity, rate);
    long bytes = Math.min(sizing.textbookBytes(), Math.min(maxBytes, BitmapStore.MAX_BYTES));
    String kind = bloom.failed() ? Listing.BITMAP : Listing.BLOOM;
    long random = IDS.nextLong() | 3; // A lost mark reads as zero.
    long id = extended ? random - 1 : random;
    Store store =
        storeOf(
            new Listing(id, kind, capacity, rate, bytes, sizing.textbookHashes(), current, terms));
    try {
      store.send(link, Link.PATIENT, store.creation());
      if (extended) {
        PendingRows pending = new PendingRows(store);
        store.send(link, Link.QUICK, pending.creation(), pending.renewal());
      }
      return store;
    } catch (RedisFailure failure) {
      destroy(store);
      throw failure;
    }
  }

  /** Lists the filter, or lists it again in case the directory was evicted. */
  public void list(Store store) {
    Command entry = new Command("HSET", key, store.listing.name(), store.listing.entry());
    link.send(entry, new Command("PEXPIRE", key, Store.EXPIRY_MILLIS));
    entry.confirm();
  }

  /**
   * Returns whether the filter is certainly gone for every reader. A server of another lineage
   * cannot tell: a peer may still reach the primary that this one superseded.
   */
  public boolean destroy(Store store) {
    Command deletion = new Command("DEL", store.key);
    try {
      String met =
          link.send(
              deletion,
              new Command("DEL", store.pendingKey, store.requestsKey),
              new Command("HDEL", key, store.listing.name()));
      store.confirm(met, Arrays.asList(deletion));
      return true;
    } catch (RedisFailure failure) {
      return false;
    }
  }
}
