package dev.hindsight.internal.maintenance;

import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.client.TableListing;
import dev.hindsight.internal.lexer.Name;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One SNAPSHOT statement a table, so that each reports as it ends and a failure spares the rest.
 */
public final class SnapshotRun {
  public record Counts(long inserted, long changed, long deleted) {}

  /** Hears of each table as it starts, and then of how it ended. */
  public interface Listener {
    default void starting(Name table) {}

    void finished(Name table, Counts counts);

    void failed(Name table, SQLException failure);
  }

  private static final String TRACKABLE =
      """
      SELECT n.nspname, c.relname FROM hindsight.trackable_tables() t
      JOIN pg_catalog.pg_class c ON c.oid = t.relation JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
      WHERE t.owned AND NOT EXISTS (SELECT FROM pg_catalog.pg_inherits
                                    WHERE inhrelid = c.oid AND inhparent IN (SELECT relation FROM hindsight.trackable_tables()))
      ORDER BY 1, 2""";

  private SnapshotRun() {}

  /**
   * The named tables or, as for a bare SNAPSHOT, all that the role can read and those that a
   * tracked schema has yet to track.
   */
  public static List<Name> tables(SqlClient client, List<String> named) throws SQLException {
    List<TableListing> tracked = TableListing.all(client);
    List<Name> untracked =
        client.holds("to_regproc('hindsight.trackable_tables') IS NULL")
            ? List.of()
            : client.query(TRACKABLE, row -> Name.of(row.getString(1), row.getString(2)));
    Set<Name> tables = new LinkedHashSet<>();
    for (String argument : named) {
      Optional<Name> table = TableListing.lookUp(client, argument).filter(untracked::contains);
      tables.add(
          table.isPresent()
              ? table.get()
              : TableListing.named(client, List.of(argument)).get(0).name());
    }
    if (named.isEmpty()) {
      for (TableListing table : tracked) {
        if (table.readable()) {
          tables.add(table.name());
        } else {
          client.warn(table.name() + " is left out, because this role may not read all of it");
        }
      }
      tables.addAll(untracked);
    }
    return List.copyOf(tables);
  }

  /** Returns whether every table succeeded. */
  public static boolean run(SqlClient client, List<Name> tables, boolean dryRun, Listener listener)
      throws SQLException {
    boolean succeeded = true;
    for (Name table : tables) {
      listener.starting(table);
      try {
        client
            .query(
                "SNAPSHOT " + table + (dryRun ? " DRY RUN" : ""),
                row ->
                    new Counts(
                        row.getLong("inserted"), row.getLong("changed"), row.getLong("deleted")))
            .forEach(counts -> listener.finished(table, counts));
      } catch (SQLException e) {
        if (client.isFatal(e)) {
          throw e;
        }
        succeeded = false;
        listener.failed(table, e);
      }
    }
    return succeeded;
  }
}
