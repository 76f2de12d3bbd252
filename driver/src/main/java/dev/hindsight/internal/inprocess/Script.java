package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Limits;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.OutlineCache;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.core.Parser;

/** The statements of one SQL string, split as pgjdbc splits it. Immutable. */
record Script(List<Piece> pieces) {
  /**
   * One statement, whose placeholders are the script's from {@code firstParameter}, counted from 0.
   */
  record Piece(Outline outline, int firstParameter, int parameters) {}

  static Script parse(String sql, Dialect dialect, boolean escapes, OutlineCache cache)
      throws SQLException {
    Limits.check(sql, dialect);
    // An escape can stand for a time or a join, so the outline must see what pgjdbc makes of it.
    boolean expand = escapes && sql.indexOf('{') >= 0;
    String text = Parser.replaceProcessing(sql, expand, dialect.standardStrings());
    List<Piece> pieces = new ArrayList<>();
    int parameters = 0;
    for (Outline outline : cache.get(text, dialect)) {
      Tokens tokens = outline.tokens();
      int first = parameters;
      for (int i = 0; dialect.placeholders() && i < tokens.size(); i++) {
        parameters += tokens.is(i, "?") ? 1 : 0;
      }
      pieces.add(new Piece(outline, first, parameters - first));
    }
    return new Script(List.copyOf(pieces));
  }

  List<Outline> outlines() {
    return pieces.stream().map(Piece::outline).toList();
  }

  boolean isIn(boolean standardStrings) {
    return pieces.isEmpty()
        || pieces.get(0).outline().tokens().dialect().standardStrings() == standardStrings;
  }

  /** Whether it could ever run other than on the client's own statement. */
  boolean mayBeRewritten() {
    return pieces.size() > 1
        || pieces.stream()
            .map(Piece::outline)
            .anyMatch(outline -> outline.hasOwnSyntax() || !outline.tables().isEmpty());
  }
}
