package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.Options;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.syntax.UtilityCommand;
import java.sql.SQLException;
import java.util.List;

/** Carries out CREATE TABLE ... WITH SYSTEM VERSIONING. */
public final class TableCreation {
  /** The name is the one that CREATE TABLE gives, whatever comes earlier on the search_path. */
  private static final String TARGET =
      """
      SELECT name, EXISTS (SELECT FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                           WHERE n.nspname = name[1]::name AND c.relname = name[2]::name) AS exists
      FROM (SELECT ARRAY[coalesce(?::text, current_schema(), ''), ?::text]) AS given (name)""";

  private final Database database;
  private final UtilityCommand.Create command;

  public TableCreation(Database database, UtilityCommand.Create command) {
    this.database = database;
    this.command = command;
  }

  /**
   * Must run in a transaction, which the caller undoes if it fails.
   *
   * @param create sends the statement without its clause
   */
  public void run(VersioningCommands commands, Database.Work<?> create) throws SQLException {
    OptionRules.apply(Options.NONE, command.options());
    List<String> parts = command.table().parts();
    Row target =
        database
            .query(
                TARGET,
                parts.size() > 1 ? parts.get(parts.size() - 2) : null,
                command.table().last())
            .get(0);
    Name table = new Name(target.list("name"));
    create.run();
    if (!target.flag("exists")) {
      commands.run(new UtilityCommand.Alter(UtilityCommand.Action.ADD, table, command.options()));
    } else if (!DatabaseFacts.isInstalled(database)
        || OpenPeriod.where(database, "t.source = ?::regclass", table).isEmpty()) {
      database.warn(
          "%1$s already exists, and stays without system versioning. To track it, run: ALTER TABLE %1$s ADD SYSTEM VERSIONING"
              .formatted(table));
    }
  }
}
