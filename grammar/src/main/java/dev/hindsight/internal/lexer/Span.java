package dev.hindsight.internal.lexer;

/** The tokens numbered {@code [from, to)}. */
public record Span(int from, int to) {
  public boolean isEmpty() {
    return from >= to;
  }

  public int size() {
    return to - from;
  }

  public boolean contains(int index) {
    return index >= from && index < to;
  }
}
