package io.bloomgate.catalog;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.bloomgate.sql.Identifier;
import io.bloomgate.sql.Name;
import io.bloomgate.sql.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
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
  public final List<Trigger> triggers = new ArrayList<>(0);

  /** Its partitions or the tables that inherit from it, and the reverse. */
  final List<Relation> children = new ArrayList<>(0);

  final List<Relation> parents = new ArrayList<>(0);

  final List<Relation> cascadingParents = new ArrayList<>(0);
  private @Nullable String refusal;
  private @Nullable String refusalWithoutLog;

  public Relation(
      String schema, String name, Effect read, Effect insert, Effect update, Effect delete) {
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

  /** The tables whose writes can reach its rows through foreign keys. */
  Set<Relation> cascadingAncestors() {
    return reach(table -> table.cascadingParents);
  }

  /** Records that the child's rows are also this table's. */
  public void includes(Relation child) {
    children.add(child);
    child.parents.add(this);
    read.leadsTo(child.read);
    insert.leadsTo(child.insert);
    delete.leadsTo(child.delete);
    child.writes().forEach(update::leadsTo); // An UPDATE may move a row.
  }

  /** Itself, and the tables that store some of its rows. */
  List<Relation> withDescendants() {
    List<Relation> all = new ArrayList<>(singletonList(this));
    all.addAll(reach(table -> table.children));
    return all;
  }

  /** Every name under which its rows can be written, its own first. */
  List<Relation> family() {
    Set<Relation> all = new LinkedHashSet<>(withDescendants());
    withDescendants().forEach(member -> all.addAll(member.reach(table -> table.parents)));
    return new ArrayList<>(all);
  }

  List<Name> familyNames() {
    return family().stream()
        .map(
            table -> new Name(new Identifier(table.schema, true), new Identifier(table.name, true)))
        .collect(toList());
  }

  private Set<Relation> reach(Function<Relation, List<Relation>> step) {
    Set<Relation> found =
        new TreeSet<>(Comparator.comparing(table -> table.schema + '\0' + table.name));
    for (Deque<Relation> next = new ArrayDeque<>(step.apply(this)); !next.isEmpty(); ) {
      Relation table = next.remove();
      if (found.add(table)) {
        next.addAll(step.apply(table));
      }
    }
    return found;
  }

  public void checkGuardable(boolean logged) throws Refusal {
    String why = refusal != null || logged ? refusal : refusalWithoutLog;
    if (why != null) {
      throw new Refusal(why);
    }
  }
}
