package dev.hindsight.internal.relay;

import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import java.util.Set;

/**
 * Tells while a connection is restoring a dump that holds the schema {@code hindsight}. Such a dump
 * brings its histories with it, so recording its rows would give each a second version.
 *
 * <p>Only a dump creates {@code hindsight.tracking}. The restore lasts until the first statement
 * that no dump would have at that point.
 */
final class DumpRestore {
  private static final Set<String> VERBS =
      Set.of(
          "alter",
          "begin",
          "comment",
          "commit",
          "create",
          "grant",
          "refresh",
          "reset",
          "revoke",
          "security",
          "set");

  private enum Stage {
    NONE,
    /** Rows may come. */
    LOADING,
    /** Constraints, indexes and grants come after all rows. */
    FINISHING
  }

  private Stage stage = Stage.NONE;

  /** Takes note of a statement that has succeeded. */
  void follow(Outline outline) {
    Tokens tokens = outline.tokens();
    if (tokens.is(0, "create", "table", "hindsight", ".", "tracking")) {
      stage = Stage.LOADING;
    } else if (stage == Stage.LOADING
        && tokens.is(
            0, "alter", "table", "only", "hindsight", ".", "tracking", "add", "constraint")) {
      stage = Stage.FINISHING;
    }
  }

  /** Whether the statement is part of the restore. If it is not, the restore is over. */
  boolean includes(Outline outline) {
    if (stage == Stage.NONE) {
      return false;
    }
    Tokens tokens = outline.tokens();
    boolean loads = tokens.is(0, "copy") || tokens.is(0, "insert");
    boolean belongs =
        outline.equals(Outlines.HARMLESS)
            || VERBS.contains(tokens.word(0))
            || tokens.is(0, "select", "pg_catalog", ".")
            || (loads && stage == Stage.LOADING);
    if (!belongs || outline.hasOwnSyntax()) {
      end();
    }
    return stage != Stage.NONE;
  }

  void end() {
    stage = Stage.NONE;
  }
}
