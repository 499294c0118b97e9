package io.bloomgate.catalog;

import io.bloomgate.sql.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table, or something that SQL uses like one. */
public final class Relation {
  public final String schema;
  public final String name;

  /** Whether it belongs to one session. */
  public boolean temporary;

  public final Effect read;
  public final Effect insert;
  public final Effect update;
  public final Effect delete;
  final List<Trigger> triggers = new ArrayList<>(0);

  private final List<Relation> cascadingParents = new ArrayList<>(0);
  private @Nullable String refusal;
  private @Nullable String refusalWithoutLog;

  Relation(String schema, String name, Effect read, Effect insert, Effect update, Effect delete) {
    this.schema = schema;
    this.name = name;
    this.read = read;
    this.insert = insert;
    this.update = update;
    this.delete = delete;
  }

  public Effect on(Write.Kind kind) {
    return kind == Write.Kind.INSERT ? insert : kind == Write.Kind.UPDATE ? update : delete;
  }

  public List<Effect> writes() {
    return Arrays.asList(insert, update, delete);
  }

  /** Records why none of its columns can be guarded; {@code why} follows its name. */
  public void refuse(String why) {
    if (refusal == null) {
      refusal = name + " " + why;
    }
  }

  /** As {@link #refuse}, for a cause that does not matter where a change log is followed. */
  public void refuseWithoutLog(String why) {
    refusalWithoutLog = name + " " + why;
  }

  /** Records that its rows are another table's, so that writing it may write a guarded one. */
  public void standsForAnother(String kind) {
    refuse("is a " + kind + "; guard the table that stores the rows");
    writes().forEach(write -> write.mayWrite(", which passes writes on to another table"));
  }

  /** Records a foreign key of {@code child}, by the standard names of its actions. */
  public void cascadesTo(Relation child, String onUpdate, String onDelete) {
    if (onUpdate.equals("CASCADE") || onUpdate.startsWith("SET")) {
      update.leadsTo(child.update);
    }
    if (onDelete.equals("CASCADE")) {
      delete.leadsTo(child.delete);
    } else if (onDelete.startsWith("SET")) {
      delete.leadsTo(child.update);
    }
    if ((onUpdate + onDelete).matches(".*(CASCADE|SET).*")) {
      child.cascadingParents.add(this);
    }
  }

  /** The names of the tables whose writes can reach its rows through foreign keys. */
  Set<String> cascadingAncestors() {
    Set<Relation> found = new HashSet<>();
    for (Deque<Relation> next = new ArrayDeque<>(cascadingParents); !next.isEmpty(); ) {
      Relation parent = next.remove();
      if (found.add(parent)) {
        next.addAll(parent.cascadingParents);
      }
    }
    return found.stream().map(parent -> parent.name).collect(Collectors.toSet());
  }

  void checkGuardable(boolean logged) throws Refusal {
    String why = refusal != null || logged ? refusal : refusalWithoutLog;
    if (why != null) {
      throw new Refusal(why);
    }
  }
}
