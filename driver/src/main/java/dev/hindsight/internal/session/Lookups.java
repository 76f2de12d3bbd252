package dev.hindsight.internal.session;

import com.google.common.cache.CacheBuilder;
import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.catalog.Overview;
import dev.hindsight.internal.catalog.Refusals;
import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.Tracking;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.Write;
import dev.hindsight.internal.plan.Facts;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.Planner;
import dev.hindsight.internal.plan.Request;
import dev.hindsight.internal.session.Backend.State;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Fetches the facts that a statement's plan depends on, and keeps the plan while they hold. */
final class Lookups {
  private record Known(Facts facts, Request request, Plan plan) {}

  private final Backend backend;
  private final Catalog catalog;
  private final Upkeep upkeep;

  /** Weak keys compare by identity, which spares hashing an outline. */
  private final Map<Outline, Known> known =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .weakKeys()
          .maximumSize(256)
          .<Outline, Known>build()
          .asMap();

  Lookups(Backend backend, Catalog catalog, Upkeep upkeep) {
    this.backend = backend;
    this.catalog = catalog;
    this.upkeep = upkeep;
  }

  Plan plan(Outline outline, Request request) throws SQLException {
    Facts facts = facts(outline);
    Known last = known.get(outline);
    if (last == null || !last.facts().equals(facts) || !last.request().equals(request)) {
      last = new Known(facts, request, Planner.plan(outline, facts, request));
      if (outline.isSmall()) {
        known.put(outline, last);
      }
    }
    return last.plan();
  }

  private Facts facts(Outline outline) throws SQLException {
    List<Name> temporal = outline.temporalTables();
    if (temporal.isEmpty() && (backend.state() == State.FAILED || !Planner.needsFacts(outline))) {
      return Facts.NONE;
    }
    if (backend.state() == State.FAILED) {
      // Cached facts would let Hindsight answer, where PostgreSQL has the right error.
      catalog.forget();
    }
    Overview overview = catalog.overview();
    upkeep.writing(outline, overview);
    if (!overview.tracksAnything()) {
      if (!temporal.isEmpty()) {
        throw untracked(temporal.get(0));
      }
      return Facts.NONE;
    }

    Map<Name, Relation> named = new HashMap<>();
    Map<String, Relation> children = new HashMap<>();
    for (Write write : outline.writes()) {
      Optional<Relation> target = current(write.target().name(), false);
      if (target.isPresent()) {
        named.put(write.target().name(), target.get());
        if (Planner.mayCascade(write, target.get())) {
          addChildren(target.get(), children);
        }
      }
    }
    for (Name name : temporal) {
      current(name, true).ifPresent(relation -> named.put(name, relation));
    }
    return new Facts(true, overview.routines(), named, children);
  }

  /** Looks a relation up, and first mends what was changed around Hindsight, if it can. */
  private Optional<Relation> current(Name name, boolean readsPast) throws SQLException {
    Optional<Relation> relation = catalog.relation(name);
    Optional<Tracking> tracking = relation.flatMap(Relation::tracking);
    if (tracking.isPresent() && upkeep.mend(tracking.get())) {
      catalog.overview();
      relation = catalog.relation(name);
      tracking = relation.flatMap(Relation::tracking);
    }
    if (readsPast && tracking.isPresent() && tracking.get().fit() != Tracking.Fit.EXACT) {
      backend.warn(
          "%s was changed around Hindsight, and its history may be behind until its owner runs: %s"
              .formatted(tracking.get().source(), tracking.get().repairCommand()));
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

  private SQLException untracked(Name name) throws SQLException {
    return backend.aside().holds("to_regclass(?) IS NULL", name)
        ? Refusals.noSuchTable(name)
        : Refusals.untracked(name);
  }
}
