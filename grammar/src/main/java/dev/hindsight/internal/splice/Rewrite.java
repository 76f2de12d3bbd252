package dev.hindsight.internal.splice;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement after its edits, and the way back to the user's text. Immutable. */
public final class Rewrite {
  private final String original;
  private final List<Edit> edits;
  private final String text;
  private final @Nullable Rewrite earlier;

  Rewrite(String original, List<Edit> edits, @Nullable Rewrite earlier) {
    this.earlier = earlier;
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

  /** These edits and those that made the text which they start from, as one rewrite. */
  public Rewrite after(Rewrite first) {
    return new Rewrite(original, edits, earlier == null ? first : earlier.after(first));
  }

  public String original() {
    return earlier == null ? original : earlier.original();
  }

  public String text() {
    return text;
  }

  public boolean isChanged() {
    return !edits.isEmpty() || earlier != null;
  }

  /** The pieces of text that the edits added. */
  public List<String> additions() {
    return edits.stream().map(Edit::text).toList();
  }

  /** A character of generated text maps to the place that the text was put at. */
  public Origin origin(int offset) {
    Origin own = ownOrigin(offset);
    if (earlier == null) {
      return own;
    }
    Origin first = earlier.origin(own.offset());
    return new Origin(first.offset(), own.generated() || first.generated());
  }

  private Origin ownOrigin(int offset) {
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
