package dev.hindsight.internal.maintenance;

import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.client.TableListing;
import dev.hindsight.internal.lexer.Name;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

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

  private SnapshotRun() {}

  /** The named tables or, as for a bare SNAPSHOT, all that the role can read. */
  public static List<Name> tables(SqlClient client, List<String> named) throws SQLException {
    List<Name> tables = new ArrayList<>();
    for (TableListing table :
        named.isEmpty() ? TableListing.all(client) : TableListing.named(client, named)) {
      if (table.readable() || !named.isEmpty()) {
        tables.add(table.name());
      } else {
        client.warn(table.name() + " is left out, because this role may not read all of it");
      }
    }
    return tables;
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
