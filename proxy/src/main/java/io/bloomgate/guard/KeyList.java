package io.bloomgate.guard;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/** Keys for one guard. */
public final class KeyList implements LongConsumer {
  public final Guard guard;
  public long[] keys = new long[2];
  public int count;

  private KeyList(Guard guard) {
    this.guard = guard;
  }

  /** The guard's list among these, added if it was not there. */
  public static KeyList of(Guard guard, List<KeyList> lists) {
    for (KeyList list : lists) {
      if (list.guard == guard) {
        return list;
      }
    }
    KeyList list = new KeyList(guard);
    lists.add(list);
    return list;
  }

  @Override
  public void accept(long key) {
    if (count == keys.length) {
      keys = Arrays.copyOf(keys, count * 2);
    }
    keys[count++] = key;
  }
}
