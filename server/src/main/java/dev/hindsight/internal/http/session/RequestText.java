package dev.hindsight.internal.http.session;

import dev.hindsight.internal.http.pool.PooledBackend;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Statements;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.KeyLookup;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What the server needs to know of a text before it runs.
 *
 * @param lookup what it compares, if it is one simple query of one table
 */
record RequestText(Set<Trait> traits, Optional<KeyLookup> lookup) {
  enum Trait {
    /** It is one statement that may return many rows, and means the same in a transaction block. */
    STREAMS,
    /** It may define or redefine a type or a column. */
    CHANGES_SCHEMA,
    /** It copies from or to the client. */
    COPIES,
    /** It runs a procedure or a DO block, which can commit by itself. */
    MAY_COMMIT
  }

  static RequestText of(String sql, PooledBackend backend) {
    boolean standard =
        !"off".equals(backend.postgres().getParameterStatus("standard_conforming_strings"));
    List<Tokens> statements =
        Statements.split(sql, Dialect.PREPARED.withStandardStrings(standard)).stream()
            .filter(tokens -> tokens.size() > 0)
            .toList();
    Set<Trait> traits = EnumSet.noneOf(Trait.class);
    statements.forEach(statement -> traits.addAll(traitsOf(statement)));
    if (statements.size() != 1) {
      traits.remove(Trait.STREAMS);
      return new RequestText(traits, Optional.empty());
    }
    return new RequestText(traits, KeyLookup.of(statements.get(0)));
  }

  boolean has(Trait trait) {
    return traits.contains(trait);
  }

  private static Set<Trait> traitsOf(Tokens tokens) {
    return switch (CommandTag.of(tokens)) {
      case SELECT, WITH, FETCH, EXECUTE -> Set.of(Trait.STREAMS);
      case INSERT, UPDATE, DELETE, MERGE ->
          mentions(tokens, "returning") ? Set.of(Trait.STREAMS) : Set.of();
      case COPY -> mentions(tokens, "stdin", "stdout") ? Set.of(Trait.COPIES) : Set.of();
      case CREATE, ALTER, DROP -> Set.of(Trait.CHANGES_SCHEMA);
      case DO -> Set.of(Trait.CHANGES_SCHEMA, Trait.MAY_COMMIT);
      case CALL -> Set.of(Trait.MAY_COMMIT);
      default -> Set.of();
    };
  }

  private static boolean mentions(Tokens tokens, String... words) {
    return tokens.find(tokens.all(), Set.of(words)) < tokens.size();
  }
}
