package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.catalog.UnlistedTables;
import java.util.Optional;

/**
 * Something that planning found out of order, and that {@link Repairs} may be able to put right.
 */
sealed interface NeededRepair {
  /** Names it in a way that a repair does not change. */
  String subject();

  /** A restore has left the schema {@code hindsight} without its grants, or with another's oids. */
  record Restored(DatabaseFacts facts) implements NeededRepair {
    @Override
    public String subject() {
      return "restore";
    }
  }

  /** {@code hindsight.tracking} does not show some tables that have a history. */
  record Unlisted(UnlistedTables tables) implements NeededRepair {
    @Override
    public String subject() {
      return "unlisted " + tables.cause();
    }
  }

  /**
   * A table's functions are missing, or were generated for another layout or by another release.
   */
  record Functions(TrackedTable table) implements NeededRepair {
    @Override
    public String subject() {
      return "functions of " + table.source();
    }
  }

  /** A table's triggers were altered or dropped, or its partitions have changed. */
  record Triggering(TrackedTable table) implements NeededRepair {
    @Override
    public String subject() {
      return "triggers of " + table.source();
    }
  }

  /** A history has yet to copy a change of its table's grants or policies. */
  record Grants(TrackedTable table) implements NeededRepair {
    @Override
    public String subject() {
      return "grants of " + table.source();
    }
  }

  static Optional<NeededRepair> forWriter(TrackedTable table) {
    return of(table, table.needsRepair());
  }

  /**
   * An earlier release's functions do a reader no harm, and replacing them would hold writers up.
   */
  static Optional<NeededRepair> forReader(TrackedTable table) {
    return of(table, table.schemaMatch() != TrackedTable.SchemaMatch.EXACT);
  }

  private static Optional<NeededRepair> of(TrackedTable table, boolean needsFunctions) {
    if (table.binding() == TrackedTable.Binding.UNPROVEN || table.isDistributed()) {
      return Optional.empty();
    }
    if (needsFunctions) {
      return table.repairable() ? Optional.of(new Functions(table)) : Optional.empty();
    }
    if (table.mayHaveMissedWrites()) {
      return Optional.of(new Triggering(table));
    }
    return table.accessChanged() ? Optional.of(new Grants(table)) : Optional.empty();
  }
}
