package dev.hindsight.internal.pgwire.session;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.OutlineCache;
import java.util.List;

/** Reads the statements of a text. Thread-safe. */
final class Outlines {

  /** A longer text is not read on the event loop, where it would hold up other clients. */
  static final int SHORT = Outline.SMALL;

  /** Clients of one application prepare the same statements. */
  private static final OutlineCache PREPARED = new OutlineCache(10_000, 500_000);

  private Outlines() {}

  /** Leaves out the statements that are empty, as PostgreSQL does. */
  static List<Outline> ofQuery(String text, Dialect dialect) throws HindsightException {
    return withoutEmpty(Outline.ofEach(text, dialect));
  }

  /** More than one statement is for PostgreSQL to refuse. */
  static Outline ofParse(String text, Dialect dialect) throws HindsightException {
    List<Outline> all = withoutEmpty(PREPARED.get(text, dialect));
    return all.size() == 1 ? all.get(0) : all.isEmpty() ? Outline.NO_TEXT : Outline.UNKNOWN_TEXT;
  }

  private static List<Outline> withoutEmpty(List<Outline> outlines) {
    return outlines.size() == 1 && outlines.get(0).tokens().size() > 0
        ? outlines
        : outlines.stream().filter(outline -> outline.tokens().size() > 0).toList();
  }
}
