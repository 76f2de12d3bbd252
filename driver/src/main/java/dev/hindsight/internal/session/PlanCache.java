package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.catalog.CommonErrors;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.StatementFacts;
import dev.hindsight.internal.catalog.TableStructure;
import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.catalog.UnlistedTables;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.Write;
import dev.hindsight.internal.plan.Expansion;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.Planner;
import dev.hindsight.internal.plan.capture.ReplyNeeds;
import dev.hindsight.internal.session.Backend.State;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Fetches the facts that a statement's plan depends on, and keeps the plan while they hold. */
final class PlanCache {
  private static final int MAX_PLANS = 256;

  private static final String IS_VIEW =
      "EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = to_regclass(?) AND relkind = 'v')";

  /** An edition that the catalog never has. */
  private static final long NO_EDITION = -1;

  /** A plan and what it was made from. It needs no look at the facts while the edition lasts. */
  private record Known(
      Outline outline,
      ReplyNeeds request,
      long edition,
      StatementFacts facts,
      Optional<Expansion> expansion,
      Plan plan) {}

  private final Backend backend;
  private final Catalog catalog;
  private final Upkeep upkeep;

  /** In the order of their use. Tokens compare by identity, which spares hashing an outline. */
  private final Map<Tokens, Known> known = new LinkedHashMap<>(16, 0.75f, true);

  PlanCache(Backend backend, Catalog catalog, Upkeep upkeep) {
    this.backend = backend;
    this.catalog = catalog;
    this.upkeep = upkeep;
  }

  @SuppressWarnings("ReferenceEquality") // An outline for describing has the same tokens.
  Plan plan(Outline outline, ReplyNeeds request) throws SQLException {
    long edition = catalog.edition();
    Known last = known.get(outline.tokens());
    if (last != null && (last.outline() != outline || !last.request().equals(request))) {
      last = null;
    }
    if (last != null && last.edition() == edition && backend.state() != State.FAILED) {
      upkeep.writing(last.plan().outline(), catalog.overview());
      return last.plan();
    }
    StatementFacts facts = facts(outline);
    Known same = last != null && last.facts().equals(facts) ? last : null;
    Optional<Expansion> expansion = same == null ? Expansion.of(outline, facts) : same.expansion();
    Plan plan;
    if (expansion.isPresent()) {
      plan = expansion.get().around(plan(expansion.get().outline(), request));
    } else {
      plan = same == null ? Planner.plan(outline, facts, request) : same.plan();
    }
    boolean lasts =
        backend.state() != State.FAILED && Planner.needsFacts(outline) && !upkeep.hasRepairsDue();
    keep(new Known(outline, request, lasts ? edition : NO_EDITION, facts, expansion, plan));
    return plan;
  }

  /** For a restore, which must find the database as it left it. */
  Plan planUnrepaired(Outline outline, ReplyNeeds request) throws SQLException {
    return upkeep.paused(() -> plan(outline, request));
  }

  private void keep(Known plan) {
    if (plan.outline().isSmall()) {
      known.put(plan.outline().tokens(), plan);
    }
    if (known.size() > MAX_PLANS) {
      known.remove(known.keySet().iterator().next());
    }
  }

  private StatementFacts facts(Outline outline) throws SQLException {
    List<Name> past = new ArrayList<>(outline.temporalTables());
    outline.dmlCommand().ifPresent(revision -> past.add(revision.table()));
    if (past.isEmpty() && (backend.state() == State.FAILED || !Planner.needsFacts(outline))) {
      return StatementFacts.NONE;
    }
    if (backend.state() == State.FAILED) {
      // Cached facts would let Hindsight answer, where PostgreSQL has the right error.
      catalog.forget();
    }
    DatabaseFacts overview = catalog.overview();
    if (upkeep.mend(overview)) {
      overview = catalog.overview();
    }
    List<Name> targets = outline.targets();
    List<String> warnings = new ArrayList<>();
    if (!overview.unlisted().names().isEmpty()) {
      List<Name> read = new ArrayList<>(past);
      if (catalog.asOf().isPresent()) {
        outline.tables().forEach(table -> read.add(table.name()));
      }
      overview = withoutUnlisted(overview, targets, read, warnings);
    }
    upkeep.writing(outline, overview);
    if (!overview.tracksAnything()) {
      if (!past.isEmpty()) {
        throw CommonErrors.missingOrUntracked(backend.aside(), past.get(0));
      }
      return StatementFacts.none(warnings);
    }
    boolean inPast = catalog.asOf().isPresent();
    if (inPast) {
      outline.tables().forEach(table -> past.add(table.name()));
    }

    Map<Name, Relation> named = new HashMap<>();
    Map<String, Relation> children = new HashMap<>();
    for (Write write : outline.writes()) {
      Optional<Relation> target = current(write.target().name(), true);
      if (target.isPresent()) {
        named.put(write.target().name(), target.get());
        if (Planner.mayCascade(write, target.get())) {
          addChildren(target.get(), children);
        }
      }
    }
    for (Name name : targets) {
      if (!named.containsKey(name) && overview.hasTableCalled(name.last())) {
        current(name, true).ifPresent(target -> named.put(name, target));
      }
    }
    Map<Name, TableStructure> structures = new HashMap<>();
    boolean readsViews = false;
    for (Name name : past.stream().distinct().toList()) {
      Optional<Relation> relation = current(name, false);
      if (relation.isPresent()) {
        named.put(name, relation.get());
        readsViews |= relation.get().isView();
        if (Expansion.needsStructure(outline, relation.get())) {
          structures.put(name, catalog.structure(relation.get()));
        }
      }
    }
    Set<String> readers = inPast || readsViews ? catalog.presentReaders(overview) : Set.of();
    return new StatementFacts(
        inPast ? StatementFacts.Mode.PAST : StatementFacts.Mode.PRESENT,
        doubt(outline, overview),
        overview.routines(),
        named,
        children,
        structures,
        readers,
        overview.awaited(),
        warnings);
  }

  /**
   * Has the tables that are missing from {@code hindsight.tracking} put back, if the statement
   * needs one. Failing that, it refuses to read their past, which a view may do too.
   */
  private DatabaseFacts withoutUnlisted(
      DatabaseFacts before, List<Name> written, List<Name> read, List<String> warnings)
      throws SQLException {
    DatabaseFacts overview = before;
    List<Name> needed = new ArrayList<>(overview.unlisted().among(read));
    for (Name name : read) {
      if (backend.aside().holds(IS_VIEW, name)) {
        needed.add(name);
      }
    }
    if ((!needed.isEmpty() || !overview.unlisted().among(written).isEmpty())
        && upkeep.relist(overview)) {
      overview = catalog.overview();
    }
    UnlistedTables unlisted = overview.unlisted();
    if (!needed.isEmpty() && !unlisted.names().isEmpty()) {
      throw unlisted.refusal(
          unlisted.among(needed).stream()
              .map(Name::toString)
              .findFirst()
              .orElse("a table that " + needed.get(0) + " may read"));
    }
    for (Name name : unlisted.among(written)) {
      warnings.add(unlisted.warning(name));
    }
    return overview;
  }

  private Optional<String> doubt(Outline outline, DatabaseFacts overview) {
    if (overview.outdated()) {
      // An old snapshot hides newer triggers and foreign keys.
      return Optional.of("a change of the schema since this transaction's snapshot");
    }
    return backend.isPooled()
            && outline.writes().stream()
                .anyMatch(write -> catalog.dependsOnPath(write.target().name()))
        ? Optional.of("a write whose table depends on the search_path of a pooler's backend")
        : Optional.empty();
  }

  /** Looks a relation up, and first mends what was changed directly, if it can. */
  private Optional<Relation> current(Name name, boolean written) throws SQLException {
    Optional<Relation> relation = catalog.relation(name);
    Optional<TrackedTable> tracking = relation.flatMap(Relation::tracking);
    if (tracking.isPresent() && upkeep.mend(tracking.get(), written)) {
      catalog.overview();
      return catalog.relation(name);
    }
    return relation;
  }

  private void addChildren(Relation parent, Map<String, Relation> children) throws SQLException {
    for (Relation.Reference reference : parent.references()) {
      if (!children.containsKey(reference.childOid())) {
        Optional<Relation> child = catalog.relation(reference.childOid());
        if (child.isPresent()) {
          children.put(reference.childOid(), child.get());
          addChildren(child.get(), children);
        }
      }
    }
  }
}
