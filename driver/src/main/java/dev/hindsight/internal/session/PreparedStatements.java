package dev.hindsight.internal.session;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.plan.Plan;
import dev.hindsight.internal.plan.capture.ReplyNeeds;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What the client has made with SQL's PREPARE. PostgreSQL holds each as it was rewritten then, so
 * it is prepared again when {@code hindsight.as_of} or a migration calls for other text.
 */
final class PreparedStatements {
  /** The text that PostgreSQL holds; none if preparing it again failed. */
  private record Prepared(Outline original, Optional<String> held) {}

  private final Backend backend;
  private final RepairingPlanner planner;
  private final StrictCheck strictCheck;
  private final Map<String, Prepared> byName = new HashMap<>();

  PreparedStatements(Backend backend, RepairingPlanner planner, StrictCheck strictCheck) {
    this.strictCheck = strictCheck;
    this.backend = backend;
    this.planner = planner;
  }

  /** For an EXECUTE, gives the plan of what it runs. */
  Optional<Plan> before(Plan plan) throws SQLException {
    CommandTag tag = plan.outline().tag();
    String name = plan.outline().preparedName().orElse("");
    Prepared prepared = byName.get(name);
    if (prepared == null
        || tag == CommandTag.PREPARE
        || tag == CommandTag.DEALLOCATE
        || backend.state() == Backend.State.FAILED) {
      return Optional.empty();
    }
    Plan now = planner.plan(prepared.original(), ReplyNeeds.PLAIN);
    strictCheck.warnOrRefuse(now);
    if (!prepared.held().equals(Optional.of(now.sql().text()))) {
      byName.put(name, new Prepared(prepared.original(), Optional.empty()));
      backend.execute(
          (prepared.held().isPresent() ? "DEALLOCATE " + Quote.identifier(name) + "; " : "")
              + now.sql().text());
      byName.put(name, new Prepared(prepared.original(), Optional.of(now.sql().text())));
    }
    return Optional.of(now);
  }

  /** Call it only if the statement succeeded. No rollback undoes these. */
  void after(Plan plan) throws HindsightException {
    CommandTag tag = plan.outline().tag();
    Optional<String> name = plan.outline().preparedName();
    if (tag == CommandTag.DISCARD_ALL || tag == CommandTag.DEALLOCATE_ALL) {
      byName.clear();
    } else if (name.isPresent() && tag == CommandTag.DEALLOCATE) {
      byName.remove(name.get());
    } else if (name.isPresent() && tag == CommandTag.PREPARE) {
      Outline original =
          Outline.of(Tokens.of(plan.sql().original(), plan.outline().tokens().dialect()));
      byName.put(name.get(), new Prepared(original, Optional.of(plan.sql().text())));
    }
  }
}
