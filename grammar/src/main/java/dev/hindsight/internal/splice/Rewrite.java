package dev.hindsight.internal.splice;

import java.util.List;

/** A statement after its edits, and the way back to the user's text. Immutable. */
public final class Rewrite {
  private final String original;
  private final List<Edit> edits;
  private final String text;

  Rewrite(String original, List<Edit> edits) {
    this.original = original;
    this.edits = edits;
    StringBuilder edited = new StringBuilder();
    int copied = 0;
    for (Edit edit : edits) {
      edited.append(original, copied, edit.start()).append(edit.text());
      copied = edit.end();
    }
    this.text =
        edits.isEmpty() ? original : edited.append(original, copied, original.length()).toString();
  }

  /** Where a character of the rewritten text came from. */
  public record Origin(int offset, boolean generated) {}

  public String original() {
    return original;
  }

  public String text() {
    return text;
  }

  public boolean isChanged() {
    return !edits.isEmpty();
  }

  /** The pieces of text that the edits added. */
  public List<String> additions() {
    return edits.stream().map(Edit::text).toList();
  }

  /** A character of generated text maps to the place that the text was put at. */
  public Origin origin(int offset) {
    int shift = 0;
    for (Edit edit : edits) {
      if (offset < edit.start() + shift) {
        break;
      }
      if (offset < edit.start() + shift + edit.text().length()) {
        return new Origin(edit.start(), true);
      }
      shift += edit.text().length() - (edit.end() - edit.start());
    }
    return new Origin(offset - shift, false);
  }
}
