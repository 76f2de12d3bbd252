package dev.hindsight.internal.outline;

import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.syntax.SystemTimeClause;
import java.util.List;
import java.util.Optional;

/**
 * A table or view named in a FROM clause, or as a write's target.
 *
 * @param span the whole reference, with ONLY, the alias and the clause
 * @param columnAliases the names that {@code alias (a, b)} gives to its first columns
 */
public record TableReference(
    Name name,
    Span span,
    boolean only,
    Optional<String> alias,
    List<String> columnAliases,
    Optional<SystemTimeClause> clause)
    implements FromItem {

  /** The name under which the rest of the statement knows it. */
  public String exposedName() {
    return alias.orElse(name.last());
  }

  @Override
  public Optional<String> qualifier() {
    boolean bare = alias.isPresent() || clause.isPresent();
    return Optional.of(bare ? Quote.identifier(exposedName()) : name.toString());
  }
}
