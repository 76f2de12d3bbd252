package dev.hindsight.internal.splice;

import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Collects edits to one statement. Edits must not overlap. Text is never moved or repeated, so
 * parameters keep their order and number. Not thread-safe.
 */
public final class Splice {
  private final Tokens tokens;
  private final List<Edit> edits = new ArrayList<>();

  public Splice(Tokens tokens) {
    this.tokens = tokens;
  }

  /** Puts text in place of the tokens and what stands between them. */
  public void replace(Span span, String text) {
    add(tokens.get(span.from()).start(), tokens.get(span.to() - 1).end(), text);
  }

  /** Replaces all of a span but some parts, with one text before, between and after them. */
  public void replaceAround(Span whole, List<Span> kept, List<String> between) {
    int from = whole.from();
    for (int i = 0; i <= kept.size(); i++) {
      int to = i < kept.size() ? kept.get(i).from() : whole.to();
      if (from < to) {
        replace(new Span(from, to), between.get(i));
      } else {
        insertAfter(from - 1, between.get(i));
      }
      from = i < kept.size() ? kept.get(i).to() : from;
    }
  }

  public void insertBefore(int token, String text) {
    add(tokens.get(token).start(), tokens.get(token).start(), text);
  }

  /** Inserts ahead of any comment that follows the token, and after earlier insertions there. */
  public void insertAfter(int token, String text) {
    add(tokens.get(token).end(), tokens.get(token).end(), text);
  }

  public Rewrite apply() {
    List<Edit> ordered = new ArrayList<>(edits);
    ordered.sort(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end));
    return new Rewrite(tokens.source().substring(tokens.start(), tokens.end()), ordered, null);
  }

  private void add(int start, int end, String text) {
    edits.add(new Edit(start - tokens.start(), end - tokens.start(), text));
  }
}
