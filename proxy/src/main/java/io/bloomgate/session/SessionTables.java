package io.bloomgate.session;

import static java.util.Objects.requireNonNull;

import io.bloomgate.route.CurrentSchema;
import io.bloomgate.sql.Definition;
import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Name;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The tables that one session creates and drops. A temporary one can hide another's name. */
public final class SessionTables {
  private static final int MOST_REMEMBERED = 100;

  private final CurrentSchema schema;
  private final Set<Identifier> temporaries = ConcurrentHashMap.newKeySet(0);
  private boolean anyTemporary;

  public SessionTables(CurrentSchema schema) {
    this.schema = schema;
  }

  /** Whether the session has ever tried to create a temporary table. */
  public boolean mayHaveTemporary() {
    return anyTemporary;
  }

  /** Notes DDL that was understood. Returns whether it may have changed the session's names. */
  public boolean defined(Definition definition, boolean succeeded) {
    Name table = definition.table;
    boolean temporary = definition.kind == Definition.Kind.CREATE_TEMPORARY_TABLE;
    if (definition.kind == Definition.Kind.MAINTAIN
        || definition.kind == Definition.Kind.ALTER
        || definition.kind == Definition.Kind.REWIRE) {
      return false;
    }
    if (dropsTemporary(definition)) {
      temporaries.remove(requireNonNull(table).simple);
      return true;
    }
    if (temporary && succeeded && table != null && temporaries.size() < MOST_REMEMBERED) {
      temporaries.add(table.simple);
    }
    boolean isNew =
        succeeded
            && definition.kind != Definition.Kind.DROP_TABLE
            && table != null
            && schema.get().catalog.addPlainTable(table);
    if (isNew || !temporary) {
      schema.discardAnswers();
    }
    anyTemporary |= temporary;
    return anyTemporary;
  }

  /**
   * Whether it drops a temporary table, which concerns no other session. The table may already have
   * gone at the end of its transaction.
   */
  public boolean dropsTemporary(Definition definition) {
    Name table = definition.table;
    return definition.kind == Definition.Kind.DROP_TABLE
        && table != null
        && table.schema == null
        && temporaries.contains(table.simple)
        && schema.get().catalog.isOnlyTemporary(table);
  }
}
