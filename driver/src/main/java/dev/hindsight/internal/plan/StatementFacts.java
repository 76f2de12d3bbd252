package dev.hindsight.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.catalog.CommonErrors;
import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.Routines;
import dev.hindsight.internal.catalog.TableStructure;
import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the catalog says about one statement.
 *
 * @param inPast whether {@code hindsight.as_of} is set
 * @param doubt what may have made them untrue of a write, which is then watched
 * @param named the relations that it writes or reads the past of, by the names it uses; an unknown
 *     name is absent
 * @param children the tables that its writes can cascade to, by oid
 * @param structures of those named that {@link Expansion#needsStructure}
 * @param presentReaders the names of what may read tracked rows as they are now, if it reads the
 *     past of more than tables
 * @param awaited the names under which a new table would go on with a history
 * @param warnings those that the catalog has for it
 */
public record StatementFacts(
    boolean tracksAnything,
    boolean inPast,
    Optional<String> doubt,
    Routines routines,
    Map<Name, Relation> named,
    Map<String, Relation> children,
    Map<Name, TableStructure> structures,
    Set<String> presentReaders,
    Set<String> awaited,
    List<String> warnings) {
  /** For a statement that no catalog can make a difference to. */
  public static final StatementFacts NONE = none(List.of());

  public static StatementFacts none(List<String> warnings) {
    return new StatementFacts(
        false,
        false,
        Optional.empty(),
        Routines.NONE,
        Map.of(),
        Map.of(),
        Map.of(),
        Set.of(),
        Set.of(),
        warnings);
  }

  /** The tracking of a table whose history a statement needs. */
  TrackedTable history(Name name) throws HindsightException {
    Relation relation = relation(name);
    if (relation.tracking().isEmpty()) {
      throw CommonErrors.untracked(name);
    }
    if (relation.ownTracking().isEmpty()) {
      throw Problem.NOT_TRACKED.because(
          relation.name() + " has no history of its own",
          "Read the past of " + relation.tracking().get().source() + ", which it is a part of.");
    }
    TrackedTable tracking = relation.ownTracking().get();
    tracking.requireAttached();
    if (tracking.history().parts().isEmpty()) {
      throw Problem.NO_SUCH_TABLE.because(
          "the history table of " + relation.name() + " has been dropped",
          "Its owner can start a new one with " + tracking.repairCommand() + ".");
    }
    return tracking;
  }

  Relation relation(Name name) throws HindsightException {
    Relation relation = named.get(name);
    if (relation == null) {
      throw CommonErrors.noSuchTable(name);
    }
    return relation;
  }

  TableStructure structure(Name name) {
    return requireNonNull(structures.get(name));
  }

  /** Whether the name is that of a table or view with a history of its own. */
  boolean hasHistory(Name name) {
    return named.containsKey(name) && named.get(name).ownTracking().isPresent();
  }

  /** Whether the name is that of a view whose past is that of the tables under it. */
  boolean isViewOfHistories(Name name) {
    return structures.containsKey(name) && structures.get(name).query().isPresent();
  }
}
