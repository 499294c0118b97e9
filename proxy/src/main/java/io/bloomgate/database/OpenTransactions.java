package io.bloomgate.database;

import static java.util.stream.Collectors.toList;

import io.bloomgate.build.PendingWrites;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeySink;
import io.bloomgate.route.CurrentSchema;
import io.bloomgate.route.GuardedSchema;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The transactions of one database that have written, and whose end the server has not confirmed.
 */
public final class OpenTransactions implements PendingWrites.Owner {
  private final Set<PendingWrites> open = ConcurrentHashMap.newKeySet();
  private final CurrentSchema schema;
  private final Seats seats;
  private final Supplier<Runnable> otherDatabases;

  public OpenTransactions(CurrentSchema schema, Seats seats, Supplier<Runnable> otherDatabases) {
    this.schema = schema;
    this.seats = seats;
    this.otherDatabases = otherDatabases;
  }

  public PendingWrites begin() {
    PendingWrites writes = new PendingWrites(schema, this);
    open.add(writes);
    return writes;
  }

  public boolean carry(Guard guard, GuardedSchema by, @Nullable KeySink into) {
    return open.stream().allMatch(writes -> writes.carry(guard, by, into));
  }

  @Override
  public void admitWrite() {
    seats.admitWrite();
  }

  @Override
  public Runnable suspendOtherDatabases() {
    return otherDatabases.get();
  }

  @Override
  public void ended(PendingWrites writes) {
    open.remove(writes);
  }

  /** See {@link PendingWrites#mayReach}. */
  List<PendingWrites> reaching(GuardedSchema rewired) {
    return open.stream().filter(writes -> writes.mayReach(rewired)).collect(toList());
  }
}
