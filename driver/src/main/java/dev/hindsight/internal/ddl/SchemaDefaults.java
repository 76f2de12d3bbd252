package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.Options;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.syntax.UtilityCommand;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a table gets from its schema, if that has system versioning. */
final class SchemaDefaults {
  private final Database database;
  private final SchemaDeclarations declarations;

  SchemaDefaults(Database database) {
    this.database = database;
    this.declarations = new SchemaDeclarations(database);
  }

  /**
   * The options of an ADD, laid over the schema's. A view, or a table with a {@code history_table}
   * of its own, takes only the excluded columns.
   *
   * @param inherited the period that the table has without an ADD
   */
  Options forAdd(
      LockedTable table, Optional<OpenPeriod> inherited, List<UtilityCommand.Option> given)
      throws SQLException {
    Optional<TrackedSchema> schema =
        declarations.existAfterInstalling() ? declarations.of(table) : Optional.empty();
    if (schema.isEmpty()) {
      return resolve(table, OptionRules.apply(Options.NONE, given));
    }
    boolean wasOmitted = declarations.admit(table.name());
    database.query("SELECT hindsight.pass_over(?::oid, NULL, NULL)", table.oid());

    Options defaults = schema.get().options().forTable(table.name().last(), table.columnNames());
    Options base = Options.NONE;
    if (!table.isView() && valueOf(Option.HISTORY_TABLE, given).isEmpty()) {
      Name history =
          inherited.isPresent() && !inherited.get().historyDropped()
              ? inherited.get().tracking().history()
              : new HistorySchema(database, schema.get()).historyFor(table, wasOmitted);
      base = defaults.with(Option.HISTORY_TABLE, Optional.of(history.toString()));
    }
    Options options = resolve(table, OptionRules.apply(base, given));
    if (valueOf(Option.EXCLUDE_COLS, given).isEmpty() && names(Option.EXCLUDE_COLS, given)) {
      return options;
    }
    List<String> excluded = new ArrayList<>(defaults.columns(Option.EXCLUDE_COLS));
    excluded.addAll(options.columns(Option.EXCLUDE_COLS));
    return TrackedSchema.withoutIgnoredExclusions(
        options.withColumns(Option.EXCLUDE_COLS, excluded));
  }

  /** The options of a tracked table, with those of its new columns that the schema names. */
  Options forNewColumns(OpenPeriod period, LockedTable table, Options options) throws SQLException {
    List<String> added = new ArrayList<>(table.columnNames());
    added.removeAll(period.tracking().columns());
    Optional<TrackedSchema> schema =
        !added.isEmpty() && declarations.exist() ? declarations.of(table) : Optional.empty();
    return schema.map(it -> it.covering(options, table.name().last(), added)).orElse(options);
  }

  /** Makes a missing schema if it is the one for the histories of the table's own. */
  boolean makesHistorySchema(LockedTable table, String missing) throws SQLException {
    Optional<TrackedSchema> schema =
        declarations.exist() ? declarations.of(table) : Optional.empty();
    if (schema.filter(it -> it.options().historySchema().equals(missing)).isEmpty()) {
      return false;
    }
    new HistorySchema(database, schema.get()).ensure();
    return true;
  }

  private Options resolve(LockedTable table, Options options) throws SQLException {
    return ColumnOptions.resolve(database, table, options, Optional.empty());
  }

  private static boolean names(Option option, List<UtilityCommand.Option> given) {
    return given.stream().anyMatch(it -> it.name().equals(option.toString()));
  }

  private static Optional<String> valueOf(Option option, List<UtilityCommand.Option> given) {
    return given.stream()
        .filter(it -> it.name().equals(option.toString()))
        .flatMap(it -> it.value().stream())
        .findFirst();
  }
}
