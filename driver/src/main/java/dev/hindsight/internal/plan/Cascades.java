package dev.hindsight.internal.plan;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.Relation.Action;
import dev.hindsight.internal.catalog.Relation.Reference;
import dev.hindsight.internal.catalog.Tracking;
import dev.hindsight.internal.history.Calls;
import dev.hindsight.internal.history.Calls.Stash;
import dev.hindsight.internal.lexer.Quote;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Stashes the keys of the rows that a DELETE will reach through foreign keys. Their actions run
 * when the statement ends, so RETURNING can still look the rows up. This only spares a comparison
 * of the whole table: the transaction is watched too, which catches whatever is left out here.
 */
final class Cascades {
  /** Bounds the SQL where foreign keys fan out and meet again. */
  private static final int MAX_LOOKUPS = 64;

  private final Facts facts;
  private final Set<Integer> noted;
  private final List<Reference> path = new ArrayList<>();
  private int lookups;

  Cascades(Facts facts, Set<Integer> noted) {
    this.facts = facts;
    this.noted = noted;
  }

  /** Conditions that are always true, over the deleted row under the qualifier. */
  List<String> notes(Relation parent, String qualifier) {
    List<String> notes = new ArrayList<>();
    for (Reference reference : parent.references()) {
      Relation child = facts.children().get(reference.childOid());
      if (child == null
          || reference.onDelete() == Action.NONE
          || !child.readable()
          || child.rowSecurity()
          || path.contains(reference)
          || ++lookups > MAX_LOOKUPS) {
        continue;
      }
      String alias = "hindsight_child_" + lookups;
      path.add(reference);
      List<String> inner = childNotes(reference, child, alias);
      path.remove(reference);
      if (!inner.isEmpty()) {
        notes.add(
            "(SELECT count(%s) >= 0 FROM %s AS %s WHERE %s)"
                .formatted(
                    String.join(" AND ", inner),
                    child.name(),
                    alias,
                    refers(reference, alias, qualifier)));
      }
    }
    return notes;
  }

  private List<String> childNotes(Reference reference, Relation child, String alias) {
    List<String> notes = new ArrayList<>();
    child
        .tracking()
        .filter(table -> table.fit() != Tracking.Fit.BROKEN)
        // SET DEFAULT on a key column gives the row a key that cannot be known here.
        .filter(
            table ->
                reference.onDelete() == Action.CASCADE
                    || reference.childColumns().stream().noneMatch(table.keyColumns()::contains))
        .ifPresent(
            table -> {
              noted.add(table.id());
              notes.add(Calls.note(table, Stash.WRITTEN, alias));
            });
    if (reference.onDelete() == Action.CASCADE) {
      notes.addAll(notes(child, alias));
    }
    return notes;
  }

  private static String refers(Reference reference, String child, String parent) {
    return IntStream.range(0, reference.childColumns().size())
        .mapToObj(
            i ->
                "%s.%s = %s.%s"
                    .formatted(
                        child,
                        Quote.identifier(reference.childColumns().get(i)),
                        parent,
                        Quote.identifier(reference.parentColumns().get(i))))
        .collect(joining(" AND "));
  }
}
