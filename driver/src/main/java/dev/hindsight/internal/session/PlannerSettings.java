package dev.hindsight.internal.session;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.ForwardingDatabase;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.session.Backend.State;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a client's planner settings from Hindsight's queries of the catalog. Before PostgreSQL 18,
 * a plan that needs a disabled method costs so much that it is compiled, which takes seconds.
 *
 * <p>This adds round trips, so it starts only once the session was seen to disable a method. It
 * then goes on, because a client can do that anew in each transaction.
 */
final class PlannerSettings {
  /** Gives the settings that it has changed, with their earlier values. */
  private static final String PIN =
      """
      SELECT name, CASE wanted WHEN 'on' THEN 'off' ELSE 'on' END AS earlier, set_config(name, wanted, true)
      FROM (VALUES ('jit', 'off'), %s) AS setting (name, wanted) WHERE current_setting(name) <> wanted"""
          .formatted(
              DatabaseFacts.PLANNER_METHODS.stream()
                  .map(name -> "('" + name + "', 'on')")
                  .collect(joining(", ")));

  private final Backend backend;
  private boolean needed;

  PlannerSettings(Backend backend) {
    this.backend = backend;
  }

  /** The same database, whose queries leave the client's settings as they were. */
  Database ignoredBy(Database database) {
    return new ForwardingDatabase(database) {
      @Override
      public List<Row> query(String sql, @Nullable Object... parameters) throws SQLException {
        Work<List<Row>> query = () -> database.query(sql, parameters);
        return needed ? pinned(database, query) : query.run();
      }

      @Override
      public void ignorePlannerSettings() {
        needed = true;
      }
    };
  }

  private <T> T pinned(Database database, Database.Work<T> query) throws SQLException {
    List<Row> changed = database.query(PIN);
    if (backend.state() == State.IDLE) {
      return inOwnTransaction(database, query);
    }
    try {
      return query.run();
    } finally {
      if (!changed.isEmpty() && backend.state() == State.OPEN) {
        database.execute(
            changed.stream()
                .map(
                    setting ->
                        "SET LOCAL " + setting.text("name") + " = " + setting.text("earlier"))
                .collect(joining("; ")));
      }
    }
  }

  /** A setting for the session would reach a pooler's other clients. */
  private <T> T inOwnTransaction(Database database, Database.Work<T> query) throws SQLException {
    database.execute("BEGIN");
    try {
      database.query(PIN);
      T result = query.run();
      database.execute("COMMIT");
      return result;
    } catch (SQLException e) {
      backend.rollBack(e);
      throw e;
    }
  }
}
