package dev.hindsight.internal.outline;

import dev.hindsight.internal.lexer.Span;
import java.util.Optional;
import java.util.Set;

/**
 * One INSERT, UPDATE or DELETE.
 *
 * @param span from its verb to its last token
 * @param rows how it picks the existing rows that it changes; none for a plain INSERT
 * @param returning the entries of its RETURNING list
 */
public record Write(
    Verb verb,
    Position position,
    TableReference target,
    Span span,
    Optional<ExistingRows> rows,
    Optional<Span> returning,
    Scope scope) {

  /** The three writes that can return their keys on every supported PostgreSQL. */
  public enum Verb {
    INSERT,
    UPDATE,
    DELETE
  }

  /** Who receives the write's RETURNING list. */
  public enum Position {
    /** The client: the write is the statement itself. */
    STATEMENT,
    /** Other SQL: the write stands in a WITH clause or in COPY. */
    NESTED,
    /** Nobody: the write is under EXPLAIN ANALYZE. */
    EXPLAINED
  }

  /**
   * The SET and WHERE of an UPDATE, a DELETE or an ON CONFLICT DO UPDATE.
   *
   * @param condition what follows WHERE; empty, at the place where WHERE would go, if there is none
   * @param currentOf whether the condition is CURRENT OF a cursor, which takes no AND
   */
  public record ExistingRows(Set<String> assigned, Span condition, boolean currentOf) {}

  /** Whether it may update rows, as an upsert may. */
  public boolean updates() {
    return verb != Verb.DELETE && rows.isPresent();
  }
}
