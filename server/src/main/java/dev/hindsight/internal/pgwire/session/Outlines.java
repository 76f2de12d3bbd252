package dev.hindsight.internal.pgwire.session;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Limits;
import dev.hindsight.internal.lexer.Statements;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import java.util.ArrayList;
import java.util.List;

/** Reads the statements of a text. Thread-safe. */
final class Outlines {
  /** Stands for what has no text that can be read, and so may write anything. */
  static final Outline UNSEEN = constant("EXECUTE");

  /** Stands for what writes no table, or was planned when it was declared. */
  static final Outline HARMLESS = constant("FETCH");

  /** A longer text is not read on the event loop, where it would hold up other clients. */
  static final int SHORT = 8192;

  private static final int KEPT_CHARACTERS = 500_000;

  private record Key(String text, Dialect dialect) {}

  /** Clients of one application prepare the same statements. */
  private static final Cache<Key, Outline> PREPARED =
      CacheBuilder.newBuilder()
          .maximumWeight(KEPT_CHARACTERS)
          .<Key, Outline>weigher((key, outline) -> key.text().length() + 50)
          .build();

  private Outlines() {}

  /** Leaves out the statements that are empty, as PostgreSQL does. */
  static List<Outline> ofQuery(String text, Dialect dialect) throws HindsightException {
    Limits.check(text, dialect);
    List<Outline> outlines = new ArrayList<>();
    for (Tokens tokens : Statements.split(text, dialect)) {
      if (tokens.size() > 0) {
        outlines.add(Outline.of(tokens));
      }
    }
    return outlines;
  }

  /** More than one statement is for PostgreSQL to refuse. */
  static Outline ofParse(String text, Dialect dialect) throws HindsightException {
    Key key = new Key(text, dialect);
    Outline outline = PREPARED.getIfPresent(key);
    if (outline == null) {
      List<Outline> all = ofQuery(text, dialect);
      outline = all.size() == 1 ? all.get(0) : all.isEmpty() ? HARMLESS : UNSEEN;
      if (text.length() <= SHORT) {
        PREPARED.put(key, outline);
      }
    }
    return outline;
  }

  private static Outline constant(String text) {
    try {
      return Outline.of(Tokens.of(text, Dialect.POSTGRES));
    } catch (HindsightException e) {
      throw new IllegalStateException(e);
    }
  }
}
