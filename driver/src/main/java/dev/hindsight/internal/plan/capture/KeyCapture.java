package dev.hindsight.internal.plan.capture;

import static java.util.stream.Collectors.toSet;

import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.Relation.Action;
import dev.hindsight.internal.catalog.StatementFacts;
import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.QueryStart;
import dev.hindsight.internal.outline.Write;
import dev.hindsight.internal.outline.Write.ExistingRows;
import dev.hindsight.internal.outline.Write.Verb;
import dev.hindsight.internal.recorder.RecorderCalls;
import dev.hindsight.internal.recorder.RecorderCalls.KeyList;
import dev.hindsight.internal.splice.Splice;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Makes a statement's writes capture the keys of the rows that they touch. Where that cannot be
 * done without changing what the statement does, it is left alone and the transaction gets the
 * row-counter check instead.
 */
public final class KeyCapture {
  /**
   * A word between one of these and one of the next is surely a column, unlike YEAR in EXTRACT(YEAR
   * FROM d).
   */
  private static final Set<String> BEFORE_OPERAND =
      Set.of("where", "and", "or", "not", "(", "=", ",", "returning");

  private static final Set<String> AFTER_OPERAND =
      Set.of(
          "=", "<", ">", "<=", ">=", "<>", "!=", "is", "in", "like", "ilike", "between", "and",
          "or", ",");

  private final Tokens tokens;
  private final StatementFacts facts;
  private final Returning returning;
  private final Splice splice;
  private final Set<Integer> captured = new HashSet<>();
  private final List<String> causes = new ArrayList<>();
  private ReplyForm reply = ReplyForm.SAME;
  private boolean defers;

  public KeyCapture(Tokens tokens, StatementFacts facts, ReplyNeeds needs, Splice splice) {
    this.tokens = tokens;
    this.facts = facts;
    this.returning = new Returning(tokens, needs, splice);
    this.splice = splice;
  }

  public Set<Integer> captured() {
    return Set.copyOf(captured);
  }

  public Optional<String> counterCheck() {
    return causes.stream().findFirst();
  }

  public ReplyForm reply() {
    return reply;
  }

  public boolean defers() {
    return defers;
  }

  public void add(Write write) {
    Relation target = facts.named().get(write.target().name());
    if (target == null) {
      return;
    }
    defers |= target.deferrable();
    sideEffects(write, target).ifPresent(causes::add);
    Optional<String> obstacle = obstacle(write, target);
    if (obstacle.isPresent()) {
      if (target.indirect() || target.proxyTracking().isPresent()) {
        causes.add(obstacle.get());
      }
      return;
    }

    String row = write.target().qualifier().orElseThrow();
    UnaryOperator<String> column = name -> row + "." + Quote.identifier(name);
    List<String> before = new ArrayList<>();
    List<String> after = new ArrayList<>();
    if (target.proxyTracking().isPresent()) {
      TrackedTable table = target.proxyTracking().get();
      captured.add(table.id());
      after.add(RecorderCalls.capture(table, KeyList.WRITTEN, column));
      if (keyMayChange(write, target, table)) {
        before.add(RecorderCalls.capture(table, KeyList.SEEN, column));
      }
    }
    if (cascades(write, target) && !facts.inPast() && target.readable() && !target.rowSecurity()) {
      Cascades cascades = new Cascades(facts, captured);
      if (write.verb() == Verb.DELETE) {
        after.addAll(cascades.ofDelete(target, row));
      } else if (writesRowByRow(write)) {
        Optional<String> children = cascades.ofUpdate(target, row, cascadingColumns(write, target));
        children.ifPresent(after::add);
        children.ifPresent(unused -> before.add(Cascades.rememberRow(row)));
      }
    }
    if (!before.isEmpty()) {
      addToWhere(write.rows().orElseThrow(), String.join(" AND ", before));
    }
    if (!after.isEmpty()) {
      ReplyForm changed =
          returning.add(
              write,
              String.join(" AND ", after),
              target
                  .proxyTracking()
                  .map(table -> RecorderCalls.repeats(table, column))
                  .orElse("false"),
              target
                  .proxyTracking()
                  .filter(table -> FewRows.in(tokens, write, table.keyColumns()))
                  .isPresent());
      reply = changed == ReplyForm.SAME ? reply : changed;
    }
  }

  public static boolean cascades(Write write, Relation target) {
    return write.verb() == Verb.DELETE
        ? target.references().stream().anyMatch(reference -> reference.onDelete() != Action.NONE)
        : !cascadingColumns(write, target).isEmpty();
  }

  /** The columns that the write may update, and on whose update a foreign key acts. */
  private static Set<String> cascadingColumns(Write write, Relation target) {
    Set<String> assigned = write.rows().map(ExistingRows::assigned).orElse(Set.of());
    return target.references().stream()
        .filter(reference -> write.updates() && reference.onUpdate() != Action.NONE)
        .flatMap(reference -> reference.parentColumns().stream())
        .filter(column -> target.keyMoves() || assigned.contains(column))
        .collect(toSet());
  }

  /** Whether the row that WHERE saw last is the one that is written, which a join would upset. */
  private boolean writesRowByRow(Write write) {
    ExistingRows rows = write.rows().orElseThrow();
    return write.verb() == Verb.UPDATE
        && write.position() != Write.Position.NESTED
        && write.scope().items().size() == 1
        && !rows.currentOf()
        && IntStream.range(rows.condition().from(), rows.condition().to())
            .noneMatch(i -> tokens.is(i, "(") && QueryStart.opens(tokens, i));
  }

  /** The foreign key or function through which the write may change other rows. */
  private Optional<String> sideEffects(Write write, Relation target) {
    if (cascades(write, target)) {
      return Optional.of("a foreign key to " + target.name());
    }
    return target.functions().stream()
        .filter(facts.routines().writing()::contains)
        .sorted()
        .findFirst()
        .map(function -> function + ", which a write to " + target.name() + " runs");
  }

  /** Why the write must be sent unchanged, if it must. */
  private Optional<String> obstacle(Write write, Relation target) {
    if (target.indirect()) {
      return Optional.of("a write to " + target.name() + ", which passes it on");
    }
    if (!returning.canAdd(write)) {
      return Optional.of("a write whose RETURNING * has no room for keys");
    }
    if (target.proxyTracking().isEmpty()) {
      return Optional.empty();
    }
    TrackedTable table = target.proxyTracking().get();
    if (table.schemaMatch() == TrackedTable.SchemaMatch.BROKEN) {
      return Optional.of("a write while its tracking needs repair");
    }
    if (!target.readableColumns().containsAll(table.keyColumns())) {
      return Optional.of("a role that may not read its key");
    }
    if (target.rowSecurity() && !target.policiesAgree() && !readsColumns(write, table)) {
      return Optional.of(
          "a write that row-level security would treat otherwise if it returned keys");
    }
    if (keyMayChange(write, target, table) && write.rows().orElseThrow().currentOf()) {
      return Optional.of("WHERE CURRENT OF, which hides a changed key");
    }
    return Optional.empty();
  }

  private static boolean keyMayChange(Write write, Relation target, TrackedTable table) {
    return write.updates()
        && (target.keyMoves()
            || !Collections.disjoint(write.rows().orElseThrow().assigned(), table.keyColumns()));
  }

  /**
   * RETURNING shows only new values before PostgreSQL 18. WHERE sees the old row, and sees it again
   * if a concurrent update got there first. It may also see rows that a join then drops; that is
   * harmless, as a seen key counts only if it is gone at the commit.
   */
  private void addToWhere(ExistingRows rows, String capture) {
    Span condition = rows.condition();
    if (!condition.isEmpty()) {
      splice.insertAfter(condition.from() - 1, " (");
    }
    splice.insertAfter(condition.to() - 1, (condition.isEmpty() ? " WHERE " : ") AND ") + capture);
  }

  /**
   * Whether the write surely reads a column already, so that SELECT policies apply to it anyway.
   */
  private boolean readsColumns(Write write, TrackedTable table) {
    for (Span span :
        List.of(
            write.rows().map(ExistingRows::condition).orElse(new Span(0, 0)),
            write.returning().orElse(new Span(0, 0)))) {
      for (int i = span.from(); i < span.to(); i = step(i)) {
        boolean qualified =
            tokens.is(i - 1, ".") && tokens.get(i - 2).value().equals(write.target().exposedName());
        boolean isOperand =
            BEFORE_OPERAND.contains(tokens.text(i - 1).toLowerCase(Locale.ROOT))
                && (i + 1 == span.to()
                    || AFTER_OPERAND.contains(tokens.text(i + 1).toLowerCase(Locale.ROOT)));
        if ((qualified ? !tokens.is(i + 1, "(") && !tokens.is(i + 1, ".") : isOperand)
            && tokens.get(i).isName()
            && table.columns().contains(tokens.get(i).value())) {
          return true;
        }
      }
    }
    return write.scope().stars().stream().anyMatch(star -> star.size() == 1);
  }

  /** Steps into parentheses, but over subqueries, where a name may be another table's. */
  private int step(int i) {
    return tokens.is(i, "(") && QueryStart.opens(tokens, i) ? tokens.next(i) : i + 1;
  }
}
