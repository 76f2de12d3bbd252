package dev.hindsight.internal.recorder;

import dev.hindsight.internal.lexer.Quote;

/** What can be wrong with one key of a tracked table. */
public enum Finding {
  INSERTED("row without an open version"),
  CHANGED("row that differs from its open version"),
  DELETED("open version without a row"),
  DUPLICATE_KEY("several rows with one key"),
  NULL_KEY("row without a key"),
  SEVERAL_OPEN("several open versions"),
  OVERLAP("overlapping versions"),
  BACKWARDS("version that ends before it starts"),
  NO_START("version without a start"),
  NO_KEY("version without a key");

  private final String words;

  Finding(String words) {
    this.words = words;
  }

  /** As the generated functions and VERIFY spell it, as SQL. */
  public String literal() {
    return Quote.literal(words);
  }
}
