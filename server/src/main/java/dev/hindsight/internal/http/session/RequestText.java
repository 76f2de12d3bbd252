package dev.hindsight.internal.http.session;

import dev.hindsight.internal.http.pool.PooledBackend;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Statements;
import dev.hindsight.internal.lexer.Tokens;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What the server needs to know of a text.
 *
 * @param streams whether it is one statement that may return many rows, and means the same inside a
 *     transaction block
 * @param lookup what it compares, if it is one simple query of one table
 * @param changesNames whether a table's name may stand for other rows afterwards
 * @param changesSchema whether it may define or redefine a type or a column
 * @param copies whether it copies from or to the client
 * @param mayCommit whether it runs a procedure or a block, which can commit by itself
 */
record RequestText(
    boolean streams,
    Optional<KeyLookup> lookup,
    boolean changesNames,
    boolean changesSchema,
    boolean copies,
    boolean mayCommit) {
  private static final Set<String> QUERIES =
      Set.of("select", "with", "table", "values", "fetch", "execute");
  private static final Set<String> WRITES = Set.of("insert", "update", "delete", "merge");
  private static final Set<String> DEFINITIONS = Set.of("create", "alter", "drop", "do");

  static RequestText of(String sql, PooledBackend backend) {
    boolean standard =
        !"off".equals(backend.postgres().getParameterStatus("standard_conforming_strings"));
    List<Tokens> statements =
        Statements.split(sql, Dialect.PREPARED.withStandardStrings(standard)).stream()
            .filter(tokens -> tokens.size() > 0)
            .toList();
    return new RequestText(
        statements.size() == 1 && returnsRows(statements.get(0)),
        statements.size() == 1 ? KeyLookup.of(statements.get(0)) : Optional.empty(),
        statements.stream().anyMatch(RequestText::changesNames),
        statements.stream().anyMatch(tokens -> DEFINITIONS.contains(tokens.word(0))),
        statements.stream().anyMatch(RequestText::copies),
        statements.stream().anyMatch(RequestText::mayCommit));
  }

  private static boolean changesNames(Tokens tokens) {
    return !(QUERIES.contains(tokens.word(0)) || WRITES.contains(tokens.word(0)))
        || IntStream.range(0, tokens.size()).anyMatch(i -> tokens.is(i, "set_config"));
  }

  /** JDBC's {call} and {? = call} have the word a little later. */
  private static boolean mayCommit(Tokens tokens) {
    return tokens.is(0, "do") || IntStream.range(0, 4).anyMatch(i -> tokens.is(i, "call"));
  }

  private static boolean copies(Tokens tokens) {
    return tokens.is(0, "copy")
        && tokens.find(tokens.all(), Set.of("stdin", "stdout")) < tokens.size();
  }

  private static boolean returnsRows(Tokens tokens) {
    return tokens.is(0, "(")
        || QUERIES.contains(tokens.word(0))
        || (WRITES.contains(tokens.word(0))
            && tokens.find(tokens.all(), Set.of("returning")) < tokens.size());
  }
}
