package io.bloomgate.route;

import static java.util.stream.Collectors.toList;

import io.bloomgate.catalog.Catalog;
import io.bloomgate.catalog.Column;
import io.bloomgate.guard.Guard;
import io.bloomgate.sql.Name;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Holds a database's latest {@link GuardedSchema}, and forgets its catalog while DDL is under way.
 */
public final class CurrentSchema {
  private final Runnable onRedefined;
  private volatile GuardedSchema schema = new GuardedSchema();

  private volatile long redefinitions;

  private int openRedefinitions;

  /** Counts the beginnings and ends of the DDL that leaves the filters in use. */
  private long alterations;

  private int openAlterations;
  private long alterationsInspected;

  /**
   * @param onRedefined told when DDL has ended, so that the catalog can be read again
   */
  public CurrentSchema(Runnable onRedefined) {
    this.onRedefined = onRedefined;
  }

  public GuardedSchema get() {
    return schema;
  }

  public List<Guard> guards() {
    return schema.guards;
  }

  /**
   * Anything may have changed while nobody was watching, so this drops the filters and the catalog.
   */
  public void replaced(String reason) {
    redefinitionBegins();
    invalidate(reason);
    redefinitionEnds();
  }

  public void invalidate(String reason) {
    schema.guards.forEach(guard -> guard.invalidate(reason));
  }

  public synchronized void update(UnaryOperator<GuardedSchema> change) {
    schema = change.apply(schema);
  }

  public List<Column> columns() {
    return schema.columns.values().stream().filter(Objects::nonNull).collect(toList());
  }

  public void discardAnswers() {
    update(GuardedSchema::withoutAnswers);
  }

  public synchronized void redefinitionBegins() {
    openRedefinitions++;
    forget();
  }

  public void redefinitionEnds() {
    synchronized (this) {
      openRedefinitions--;
      forget();
    }
    onRedefined.run();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // written under the monitor only
  private void forget() {
    redefinitions++;
    schema = schema.forgotten();
  }

  /**
   * DDL that is understood is about to be sent. Until the next inspection after its end, whatever
   * leads to one of these objects is opaque.
   */
  public synchronized void alterationBegins(Collection<Name> rewired) {
    openAlterations++;
    alterations++;
    if (!rewired.isEmpty()) {
      schema = schema.withCatalog(schema.catalog.withRewired(rewired));
    }
  }

  public void alterationsEnded(int count) {
    synchronized (this) {
      openAlterations -= count;
      alterations++;
    }
    onRedefined.run();
  }

  /** Whether an inspection now would show DDL that the last one did not. */
  public synchronized boolean isBehind() {
    return alterations != alterationsInspected && openAlterations == 0;
  }

  public synchronized long alterations() {
    return alterations;
  }

  public long redefinitions() {
    return redefinitions;
  }

  public synchronized boolean isBeingRedefined() {
    return openRedefinitions > 0;
  }

  /** Returns null, and keeps nothing, if DDL has overlapped the inspection. */
  public synchronized @Nullable GuardedSchema inspected(
      long since,
      long alterationsBefore,
      Map<Guard, @Nullable Column> columns,
      List<Catalog> read,
      Set<String> harmless) {
    if (since != redefinitions || openRedefinitions > 0 || read.isEmpty()) {
      return null;
    }
    schema = schema.inspected(columns, read, harmless);
    if (alterationsBefore == alterations && openAlterations == 0) {
      alterationsInspected = alterations;
      schema = schema.withCatalog(schema.catalog.upToDate());
    }
    return schema;
  }
}
