package dev.hindsight.grammar;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Lexer;
import dev.hindsight.internal.lexer.Statements;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.Scope;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.outline.TableReference;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What must hold of the lexer and the outline for any text at all. */
final class Agreement {
  private static final Set<String> QUERIES =
      Set.of("select", "with", "values", "table", "insert", "update", "delete", "merge", "(");

  private final Oracle oracle;

  Agreement(Oracle oracle) {
    this.oracle = oracle;
  }

  /** Needs no database: the outline is refused with an SQLSTATE, or lies within its statement. */
  static void checkWellFormed(String text, Dialect dialect) {
    for (Tokens tokens : Statements.split(text, dialect)) {
      for (int i = 0; i < tokens.size(); i++) {
        assertThat(tokens.get(i).end()).isGreaterThan(tokens.get(i).start());
        assertThat(tokens.get(i).start())
            .isGreaterThanOrEqualTo(i == 0 ? 0 : tokens.get(i - 1).end());
        tokens.string(i);
      }
      try {
        Outline outline = Outline.of(tokens);
        for (Scope scope : outline.scopes()) {
          assertThat(scope.span().to()).as(text).isBetween(scope.span().from(), tokens.size());
          for (TableReference table : scope.temporalTables()) {
            assertThat(table.span().from()).as(text).isGreaterThanOrEqualTo(scope.span().from());
            assertThat(table.span().to()).as(text).isLessThanOrEqualTo(scope.span().to());
          }
        }
      } catch (HindsightException refused) {
        assertThat(refused.getSQLState()).isIn("42601", "42809", "0A000", "54001");
      }
    }
  }

  /** Each token is the one that PostgreSQL finds next. Returns how many were compared. */
  int checkTokens(String text) throws SQLException {
    List<Token> tokens = Lexer.tokenize(text, Dialect.POSTGRES);
    List<String> rests = new ArrayList<>(List.of(text));
    tokens.forEach(token -> rests.add(text.substring(token.end())));
    List<Optional<String>> expected = oracle.firstTokens(rests);
    int compared = 0;
    for (int i = 0; i < rests.size() && expected.get(i).isPresent(); i++) {
      String token =
          i < tokens.size() ? text.substring(tokens.get(i).start(), tokens.get(i).end()) : "";
      if (!isOutOfReach(token, rests.get(i))) {
        assertThat(token).as("token %d of %s", i, text).isEqualTo(expected.get(i).get());
        compared++;
      }
    }
    return compared;
  }

  /**
   * A text that PostgreSQL parses is passed on, and its outline has the tables that PostgreSQL
   * locks. Returns how many statements' tables were compared.
   */
  int checkOutline(String text) throws SQLException {
    if (!oracle.parses(text)) {
      return 0;
    }
    int compared = 0;
    for (Tokens tokens : Statements.split(text, Dialect.POSTGRES)) {
      String statement = text.substring(tokens.start(), tokens.end());
      assertThat(oracle.parses(statement)).as("%s is a statement of %s", statement, text).isTrue();
      assertThat(tokens.isWellFormed()).as("%s is well formed", statement).isTrue();
      Outline outline = outline(tokens);
      assertThat(outline.hasOwnSyntax()).as("%s has Hindsight's syntax", statement).isFalse();
      Optional<Oracle.Use> use =
          QUERIES.contains(tokens.get(0).value()) ? oracle.use(statement) : Optional.empty();
      if (use.isPresent()) {
        assertThat(names(outline.tables().stream()))
            .as("the tables of %s", statement)
            .isEqualTo(use.get().named());
        if (outline.kind() != StatementKind.OPAQUE_WRITE) {
          assertThat(names(outline.writes().stream().map(write -> write.target())))
              .as("the targets of %s", statement)
              .isEqualTo(use.get().written());
        }
        compared++;
      }
    }
    return compared;
  }

  private static Outline outline(Tokens tokens) {
    try {
      return Outline.of(tokens);
    } catch (HindsightException e) {
      throw new AssertionError("Refused what PostgreSQL parses: " + tokens.source(), e);
    }
  }

  /**
   * The oracle's own prefix takes CHAIN, and PostgreSQL makes two tokens of N'..'. Before 16 it had
   * neither the newer numbers nor the vertical tab, which the lexer takes in any release.
   */
  private boolean isOutOfReach(String token, String rest) throws SQLException {
    return token.matches("(?is)chain|n'.*")
        || (oracle.version() < 16
            && (token.matches("[.0-9].*[_xXoObB].*") || rest.contains("\013")));
  }

  private static Set<String> names(Stream<TableReference> tables) {
    return tables
        .map(table -> table.name().last())
        .filter(Oracle.TABLES::contains)
        .collect(toSet());
  }
}
