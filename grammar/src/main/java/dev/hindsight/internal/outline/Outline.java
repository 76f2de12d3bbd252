package dev.hindsight.internal.outline;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.syntax.Command;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What Hindsight knows of one statement. Immutable.
 *
 * @param writes the INSERTs, UPDATEs and DELETEs that running it carries out
 * @param scopes every list of tables in it, with the text that can name them
 * @param functions the unqualified names of what it seems to call
 */
public record Outline(
    Tokens tokens,
    Kind kind,
    List<Write> writes,
    List<Scope> scopes,
    Set<String> functions,
    Optional<Command> command) {

  /** Fails only for faults in Hindsight's own syntax; all others are PostgreSQL's to report. */
  public static Outline of(Tokens tokens) throws HindsightException {
    return new StatementReader(tokens).read();
  }

  /** The tables that are read with a {@code FOR SYSTEM_TIME} clause. */
  public List<Name> temporalTables() {
    return scopes.stream()
        .flatMap(scope -> scope.temporalTables().stream())
        .map(TableReference::name)
        .toList();
  }

  /** The statement as it is when only described, which writes nothing. */
  public Outline withoutWrites() {
    return new Outline(tokens, Kind.OTHER, List.of(), scopes, Set.of(), command);
  }

  /** Whether it is short enough to be worth caching, with all the text that it came in. */
  public boolean isSmall() {
    return tokens.source().length() <= 8192;
  }
}
