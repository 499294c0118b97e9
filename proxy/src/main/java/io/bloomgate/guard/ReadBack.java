package io.bloomgate.guard;

import io.bloomgate.catalog.Attribute;
import io.bloomgate.catalog.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rows of a guarded table that one transaction has written, and that can be found again after its
 * end. Filled by one thread, and from then on changed only under the monitor of its {@link
 * ReadBacks}.
 */
public final class ReadBack {
  /** The bit that stands for the table's generator among those of its columns. */
  public static final long GENERATOR = Long.MIN_VALUE;

  /** For {@link #lowestId} and {@link #firstId}: there is none. */
  public static final long NO_ID = Long.MAX_VALUE;

  /** Beyond this a scan is cheaper. */
  private static final int MOST_CONDITIONS = 1 << 16;

  public final Column column;

  /** Each finds some of the rows: every one of its columns holds one of the values. */
  public final List<Map<Attribute, List<Object>>> conditions = new ArrayList<>(0);

  /** The other rows have a generated id of at least this. */
  public long firstId = NO_ID;

  /** Why some rows cannot be found again, or null. */
  public @Nullable String lost;

  /** The keys of these rows can matter only to a lookup of an id from here on. */
  public long lowestId = NO_ID;

  /**
   * Whether the rows have keys that the filter lacks. If not, they are read only if they are in
   * another's way.
   */
  public boolean needed;

  /** Whether all that the filter lacks are {@link RowKey#isExtra extra} keys. */
  public boolean onlyExtra = true;

  /**
   * The bits of the columns that the transaction has updated, and of those by which its rows are
   * found.
   */
  public long updates;

  long namedBy;

  /** When its transaction ended, or 0. */
  long endedAt;

  public ReadBack(Column column) {
    this.column = column;
  }

  public void add(Map<Attribute, List<Object>> condition) {
    conditions.add(condition);
    condition.keySet().forEach(attribute -> namedBy |= attribute.bit());
  }

  public void addIdsFrom(long first, Attribute generated) {
    firstId = Math.min(firstId, first);
    namedBy |= generated.bit() | GENERATOR;
  }

  /** The filter lacks a key of the row that was added last. */
  public void lacksKey(long fromId, boolean extra) {
    needed = true;
    lowestId = Math.min(lowestId, fromId);
    onlyExtra &= extra;
  }

  void absorb(ReadBack more) {
    conditions.addAll(more.conditions);
    firstId = Math.min(firstId, more.firstId);
    lowestId = Math.min(lowestId, more.lowestId);
    onlyExtra &= more.onlyExtra;
    updates |= more.updates;
    namedBy |= more.namedBy;
    lost = lost != null ? lost : more.lost;
    if (conditions.size() > MOST_CONDITIONS) {
      conditions.clear();
      lost = "one transaction wrote too many rows whose keys must be read back";
    }
  }
}
