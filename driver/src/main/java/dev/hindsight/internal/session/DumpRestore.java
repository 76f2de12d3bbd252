package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.StatementFacts;
import dev.hindsight.internal.ddl.DumpLoads;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.plan.Expansion;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.Planner;
import dev.hindsight.internal.plan.capture.ReplyNeeds;
import dev.hindsight.internal.session.Backend.State;
import dev.hindsight.internal.splice.Splice;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Follows a connection that is restoring a dump. The dump's DDL goes through with no row-counter
 * check, because it brings Hindsight's own objects, and {@link DumpLoads} decides what its rows
 * mean to the histories.
 *
 * <p>The restore lasts from a dump's first settings to the first statement that no dump would have.
 */
final class DumpRestore {
  /**
   * {@code --clean} drops what the dump knows, which after a migration is not what is there. So all
   * of the tables' objects go at its first drop, and the rest with the schema.
   */
  private static final String DROP_OBJECTS_OF_TABLES =
      """
      DECLARE
        statement text;
      BEGIN
        SET LOCAL client_min_messages = warning;
        -- An array, because what CASCADE has taken has no name to look up afterwards.
        FOREACH statement IN ARRAY ARRAY(
          SELECT format('DROP FUNCTION IF EXISTS %s CASCADE', oid::regprocedure) FROM pg_catalog.pg_proc
          WHERE pronamespace = to_regnamespace('hindsight') AND proname ~ '_[0-9]+$'
          UNION ALL
          SELECT format('DROP %s IF EXISTS %s CASCADE', CASE relkind WHEN 'c' THEN 'TYPE' ELSE 'TABLE' END, oid::regclass)
          FROM pg_catalog.pg_class WHERE relnamespace = to_regnamespace('hindsight') AND relname ~ '_[0-9]+$'
            AND relkind IN ('r', 'c'))
        LOOP
          EXECUTE statement;
        END LOOP;
      END""";

  private static final String DROP_SCHEMA =
      """
      DECLARE
        views text := (
          SELECT string_agg(DISTINCT v.oid::regclass::text, ', ')
          FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_rewrite r ON d.classid = r.tableoid AND d.objid = r.oid
          JOIN pg_catalog.pg_class v ON v.oid = r.ev_class AND v.relnamespace <> to_regnamespace('hindsight')
          WHERE (pg_identify_object(d.refclassid, d.refobjid, 0)).schema IN ('hindsight', '"hindsight"'));
      BEGIN
        IF views IS NOT NULL THEN
          RAISE dependent_objects_still_exist USING
            MESSAGE = format('cannot drop schema hindsight because %s depends on it', views),
            HINT = 'Drop the views that the dump does not have, and restore it again.';
        END IF;
        SET LOCAL client_min_messages = warning;
        DROP SCHEMA IF EXISTS hindsight CASCADE;
      END""";

  private final Backend backend;
  private final Catalog catalog;
  private final RepairingPlanner planner;
  private final DumpLoads loads;
  private boolean checksNoBodies;
  private boolean underWay;
  private boolean pastCleaning;

  DumpRestore(Backend backend, Catalog catalog, RepairingPlanner planner) {
    this.backend = backend;
    this.catalog = catalog;
    this.planner = planner;
    this.loads = new DumpLoads(backend, backend::isPooled);
  }

  boolean includes(Outline outline) {
    return underWay && DumpStatements.mayHold(outline, pastCleaning);
  }

  /** For a statement that it {@link #includes}. */
  Plan plan(Outline outline, ReplyNeeds needs) throws SQLException {
    Tokens tokens = outline.tokens();
    if (DumpStatements.cleansHindsight(tokens) || DumpStatements.dropsHindsight(tokens)) {
      return instead(
          outline,
          DumpStatements.dropsHindsight(tokens) ? DROP_SCHEMA : DROP_OBJECTS_OF_TABLES,
          needs);
    }
    Plan asWritten = Planner.plan(outline, StatementFacts.NONE, needs);
    Optional<Relation> target = target(outline);
    if (target.isEmpty()) {
      return asWritten;
    }
    Relation table = target.get();
    boolean recordable =
        table.tracking().isPresent()
            ? loads.isComplete(table.tracking().get())
            : table.historyOf().isEmpty() && (table.indirect() || !table.functions().isEmpty());
    if (recordable) {
      // A dump's COPY brings all of a table, which may have no index to find keys by yet.
      return planner.planWithoutRepairs(
          outline.tag() == CommandTag.COPY ? outline.opaque() : outline, needs);
    }
    // It needs a transaction for the checks of DumpLoads, and gets no row-counter check after all.
    return table.historyOf().isPresent() || table.name().parts().get(0).equals("hindsight")
        ? asWritten.withCounterCheck("a restore")
        : asWritten;
  }

  /**
   * Call it in the statement's transaction, before it is sent. Gives whether the statement's writes
   * are to be recorded as planned.
   */
  boolean admit(Plan plan, Transaction transaction) throws SQLException {
    Optional<Relation> target =
        includes(plan.outline()) ? target(plan.outline()) : Optional.empty();
    if (target.isEmpty()) {
      return true;
    }
    transaction.wroteHistory();
    return loads.admit(
        target.get(), plan.writesHistory() || plan.firesTriggers(), !plan.captured().isEmpty());
  }

  /** Call it for each statement that is about to be sent. */
  void follow(Plan plan) throws SQLException {
    Tokens tokens = plan.outline().tokens();
    CommandTag tag = plan.outline().tag();
    boolean cleans = tag == CommandTag.DO && plan.sql().isChanged();
    if (!cleans && !includes(plan.outline())) {
      end();
    }
    // To drop views that depend on each other, a dump first replaces them.
    pastCleaning |=
        tag == CommandTag.COPY
            || tag == CommandTag.INSERT
            || (tag == CommandTag.CREATE && !tokens.is(1, "or"));
    if (tag == CommandTag.SET) {
      // Every dump, and each job of a parallel restore, sets these two in a row.
      if (checksNoBodies && tokens.is(1, "xmloption", "=", "content")) {
        end();
        underWay = true;
        pastCleaning = false;
        if (backend.state() != State.FAILED) {
          // Triggers would otherwise leave the dump's rows unrecorded.
          backend.withoutBegin().execute("SET hindsight.follows_restore = true");
        }
      }
      checksNoBodies = tokens.is(1, "check_function_bodies", "=", "false");
    }
  }

  void end() throws SQLException {
    if (underWay && backend.state() != State.FAILED) {
      loads.finish(backend.withoutBegin());
      underWay = false;
    }
  }

  private Optional<Relation> target(Outline outline) throws SQLException {
    Optional<Name> name = DumpStatements.loaded(outline);
    if (name.isEmpty() || backend.state() == State.FAILED) {
      return Optional.empty();
    }
    DatabaseFacts databaseFacts = catalog.databaseFacts();
    return databaseFacts.tracksAnything() ? catalog.relation(name.get()) : Optional.empty();
  }

  private static Plan instead(Outline outline, String block, ReplyNeeds needs)
      throws HindsightException {
    Splice splice = new Splice(outline.tokens());
    splice.replace(outline.tokens().all(), "DO " + Quote.body(block));
    Outline replaced = Outline.of(Tokens.of(splice.apply().text(), outline.tokens().dialect()));
    return new Expansion(splice.apply(), replaced)
        .around(Planner.plan(replaced, StatementFacts.NONE, needs));
  }
}
