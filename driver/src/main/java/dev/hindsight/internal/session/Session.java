package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.UnlistedTables;
import dev.hindsight.internal.ddl.Verifier;
import dev.hindsight.internal.ddl.VersioningCommands;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.capture.ReplyNeeds;
import dev.hindsight.internal.session.Backend.State;
import dev.hindsight.internal.syntax.UtilityCommand;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Optional;

/**
 * Hindsight's side of one connection. Every statement and every way to commit passes through a
 * {@link ClientRequest}. Not thread-safe: a front end runs one call at a time.
 */
public final class Session {
  private final Backend backend;
  private final Catalog catalog;
  private final Upkeep upkeep;
  private final PlanCache lookups;
  private final PreparedStatements prepared;
  private final CommitBarrier settling;
  private final DumpRestore restore;
  private Transaction transaction;
  private boolean settingsChanged;
  private boolean catalogChanged;
  private boolean schemaChanged;

  public Session(Backend backend) {
    this.backend = backend;
    this.catalog = new Catalog(backend.aside());
    this.upkeep = new Upkeep(backend, catalog);
    this.lookups = new PlanCache(backend, catalog, upkeep);
    this.settling = new CommitBarrier(backend, catalog);
    this.prepared = new PreparedStatements(backend, lookups);
    this.restore = new DumpRestore(backend, catalog, lookups);
    this.transaction = new Transaction(backend, catalog);
  }

  /**
   * Starts one call by the client, which must end in {@link ClientRequest#finish} or {@link
   * ClientRequest#fail}.
   */
  public ClientRequest call() {
    return new ClientRequest(this, backend);
  }

  Catalog catalog() {
    return catalog;
  }

  /** A plan holds only for the statement that is sent next. */
  public Plan plan(Outline outline, ReplyNeeds request) throws SQLException {
    return restore.includes(outline)
        ? restore.plan(outline, request)
        : lookups.plan(outline, request);
  }

  /** For a command that answers with rows, a query with their columns. It changes nothing. */
  public Optional<String> describe(Outline outline) throws SQLException {
    UtilityCommand command = outline.command().orElse(null);
    if (command instanceof UtilityCommand.Snapshot) {
      return Optional.of(SnapshotStatement.NO_COUNTS);
    }
    if (command instanceof UtilityCommand.Verify) {
      return Optional.of(Verifier.NO_FINDINGS);
    }
    return command instanceof UtilityCommand.Show
        ? Optional.of(VersioningCommands.show(backend.aside()))
        : Optional.empty();
  }

  Transaction transaction() {
    return transaction;
  }

  Upkeep upkeep() {
    return upkeep;
  }

  DumpRestore restore() {
    return restore;
  }

  /** For a command that lists tracked tables, which must not leave one out. */
  void requireListed() throws SQLException {
    if (backend.state() != State.FAILED) {
      catalog.forget();
      if (catalog.overview().unlisted().cause() != UnlistedTables.Cause.REBUILT) {
        upkeep.relist(catalog.overview());
      }
      UnlistedTables unlisted = catalog.overview().unlisted();
      if (!unlisted.names().isEmpty() && unlisted.cause() != UnlistedTables.Cause.REBUILT) {
        throw unlisted.refusal(Quote.identifier(Collections.min(unlisted.names())));
      }
    }
  }

  PreparedStatements prepared() {
    return prepared;
  }

  boolean inPast() throws SQLException {
    return catalog.asOf().isPresent();
  }

  CommitBarrier settling() {
    return settling;
  }

  /**
   * {@code hindsight.as_of} or the search_path may have another value now, and again when the
   * transaction ends.
   */
  public void settingsChanged() {
    catalog.forgetSettings();
    settingsChanged = true;
  }

  /** Read again, and refused if it has a format that this release does not know. */
  DatabaseFacts currentFacts() throws SQLException {
    catalog.forget();
    try {
      return catalog.overview();
    } finally {
      catalog.forget();
    }
  }

  boolean tracksAnything() throws SQLException {
    return backend.state() != State.FAILED && catalog.overview().tracksAnything();
  }

  /** Names or rights mean something else now, and perhaps will again after a rollback. */
  void catalogChanged(boolean forOthersToo) {
    catalog.forget();
    catalogChanged = true;
    schemaChanged |= forOthersToo;
  }

  /** Forgets whatever a statement may have outdated, whether it succeeded or not. */
  void noteEffects(Plan plan) {
    Outline outline = plan.outline();
    if (SessionSettings.mayChangeLookups(plan)) {
      settingsChanged();
    }
    StatementKind kind = outline.kind();
    if (kind == StatementKind.ROLLBACK_TO_SAVEPOINT) {
      rolledBackToSavepoint();
    } else if (kind == StatementKind.CREATE
        || kind == StatementKind.STANDALONE_WRITE
        || plan.migrates()) {
      catalogChanged(true);
    } else if (kind == StatementKind.RESET_ALL
        || kind == StatementKind.STANDALONE
        || SessionSettings.mayChangeIdentity(outline)) {
      catalogChanged(false);
    }
  }

  void rolledBackToSavepoint() {
    transaction.rolledBackToSavepoint();
    if (catalogChanged) {
      catalog.forget();
    } else if (settingsChanged) {
      catalog.forgetSettings();
    }
  }

  /** Whether upkeep may need the database, counting what {@link #transactionEnded} will hand it. */
  boolean hasUpkeepDue() {
    return upkeep.isDue()
        || !transaction.started().isEmpty()
        || !transaction.comparedWhole().isEmpty();
  }

  /** Call it whenever a transaction has ended, in whichever way. */
  void transactionEnded() {
    if (schemaChanged) {
      catalog.announceChange();
    }
    if (catalogChanged || catalog.isFrozen()) {
      catalog.forget();
    } else if (settingsChanged) {
      catalog.forgetSettings();
    }
    settingsChanged = false;
    catalogChanged = false;
    schemaChanged = false;
    upkeep.started(transaction.started());
    upkeep.compared(transaction.comparedWhole());
    transaction = new Transaction(backend, catalog);
  }
}
