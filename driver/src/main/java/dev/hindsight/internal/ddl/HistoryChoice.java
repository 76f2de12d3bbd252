package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.Options;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Which table is to hold a source's history.
 *
 * @param origin who has made it
 */
record HistoryChoice(Name name, Origin origin) {
  enum Origin {
    /** It does not exist yet. */
    NEW,
    /** Hindsight made it. */
    OWN,
    /** Somebody else made it, such as dbt. */
    ADOPTED
  }

  private static final String EXISTING =
      """
      SELECT c.oid, c.relkind, c.relpersistence, c.relowner::regrole::text AS owner,
             pg_has_role(c.relowner, 'USAGE') AS owned,
             c.oid = ?::oid OR EXISTS (SELECT FROM hindsight.tracking
                                       WHERE ended_at IS NULL AND source = c.oid) AS is_source,
             (SELECT source::text FROM hindsight.tracking
              WHERE ended_at IS NULL AND history = c.oid AND id > 0 LIMIT 1) AS used_by,
             EXISTS (SELECT FROM hindsight.tracking WHERE history = c.oid AND NOT continued) AS ours
      FROM pg_catalog.pg_class c WHERE c.oid = to_regclass(?)
      """;

  /** A name without a schema is in the source's. */
  static HistoryChoice of(
      Database database, LockedTable source, Options options, Optional<OpenPeriod> previous)
      throws SQLException {
    Name name = name(source, options);
    Name schema = Name.of(name.parts().get(0));
    if (schema.last().startsWith("pg_")
        || schema.last().equals("hindsight")
        || (database.holds("to_regnamespace(?) IS NULL", schema)
            && !new SchemaDefaults(database).makesHistorySchema(source, schema.last()))) {
      throw Problem.NO_SUCH_SCHEMA.because(
          "there is no schema " + schema + " that can hold the history table " + name,
          "Create the schema, or choose another history_table.");
    }
    if (previous.filter(period -> goesOnWith(period, name)).isPresent()) {
      return new HistoryChoice(
          name, previous.get().tracking().adopted() ? Origin.ADOPTED : Origin.OWN);
    }
    // Planning that query takes longer than all the rest.
    Optional<Row> existing =
        database.holds("to_regclass(?) IS NULL", name)
            ? Optional.empty()
            : database.first(EXISTING, source.oid(), name);
    if (existing.isEmpty()) {
      return new HistoryChoice(name, Origin.NEW);
    }
    Optional<OpenPeriod> predecessor =
        previous.filter(period -> period.historyOid().equals(existing.get().text("oid")));
    check(name, existing.get(), predecessor.isPresent());
    boolean adopted =
        predecessor.map(period -> period.tracking().adopted()).orElse(!existing.get().flag("ours"));
    return new HistoryChoice(name, adopted ? Origin.ADOPTED : Origin.OWN);
  }

  boolean exists() {
    return origin != Origin.NEW;
  }

  boolean adopted() {
    return origin == Origin.ADOPTED;
  }

  private static Name name(LockedTable source, Options options) throws SQLException {
    Optional<String> given = options.get(Option.HISTORY_TABLE);
    Name name =
        given.isPresent()
            ? OptionRules.name(given.get(), 2)
            : Name.of(Name.withSuffix(source.name().last(), "_snapshot"));
    return name.isQualified() ? name : Name.of(source.name().parts().get(0), name.last());
  }

  /** The history was checked when the period was made. */
  private static boolean goesOnWith(OpenPeriod period, Name name) {
    return period.tracking().binding() == TrackedTable.Binding.BOUND
        && period.tracking().history().equals(name);
  }

  private static void check(Name name, Row table, boolean inUse) throws SQLException {
    if (!"rp".contains(table.text("relkind")) || table.flag("is_source")) {
      throw Problem.WRONG_OBJECT.because(
          name
              + " cannot hold a history: it is "
              + (table.flag("is_source") ? "tracked itself" : "no table"),
          "Choose another history_table.");
    }
    if (table.optional("used_by").isPresent()) {
      throw Problem.ALREADY_TRACKED.because(
          name + " already holds the history of " + table.text("used_by"),
          "Choose another history_table.");
    }
    if (!inUse && !table.flag("owned")) {
      throw Problem.NOT_PERMITTED.because(
          "must be owner of " + name + " to adopt it, because Hindsight indexes and alters it",
          "Run the statement as a member of " + table.text("owner") + ".");
    }
  }
}
