package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.plan.Plan;
import java.util.EnumSet;
import java.util.Set;

/** Drops the catalog's facts when the session's own statements may have made them untrue. */
final class CatalogExpiry {
  /** What the open transaction may have changed, and so may change back by rolling back. */
  private enum Change {
    /** {@code hindsight.as_of} or the search_path. */
    SETTINGS,
    /** What names or rights mean to this session. */
    NAMES,
    /** What they mean to every session, once it commits. */
    SCHEMA
  }

  private final Catalog catalog;
  private final Set<Change> changes = EnumSet.noneOf(Change.class);

  CatalogExpiry(Catalog catalog) {
    this.catalog = catalog;
  }

  /** For a statement that was sent, whether it succeeded or not. */
  void after(Plan plan) {
    Outline outline = plan.outline();
    if (SessionSettings.mayChangeLookups(plan)) {
      settingsChanged();
    }
    StatementKind kind = outline.kind();
    if (kind == StatementKind.CREATE || kind == StatementKind.STANDALONE_WRITE || plan.migrates()) {
      schemaChanged();
    } else if (kind == StatementKind.RESET_ALL
        || kind == StatementKind.STANDALONE
        || SessionSettings.mayChangeIdentity(outline)) {
      namesChanged();
    }
  }

  void settingsChanged() {
    catalog.forgetSettings();
    changes.add(Change.SETTINGS);
  }

  void namesChanged() {
    catalog.forget();
    changes.add(Change.NAMES);
  }

  void schemaChanged() {
    namesChanged();
    changes.add(Change.SCHEMA);
  }

  void rolledBackToSavepoint() {
    if (changes.contains(Change.NAMES)) {
      catalog.forget();
    } else if (changes.contains(Change.SETTINGS)) {
      catalog.forgetSettings();
    }
  }

  void transactionEnded() {
    if (changes.contains(Change.SCHEMA)) {
      catalog.announceChange();
    }
    if (changes.contains(Change.NAMES) || catalog.isFrozen()) {
      catalog.forget();
    } else if (changes.contains(Change.SETTINGS)) {
      catalog.forgetSettings();
    }
    changes.clear();
  }
}
