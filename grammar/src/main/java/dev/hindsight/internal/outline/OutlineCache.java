package dev.hindsight.internal.outline;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Dialect;
import java.util.List;

/**
 * Reads the statements of a text, and keeps those of short texts for their next use. Thread-safe.
 */
public final class OutlineCache {
  private record Key(String text, Dialect dialect) {}

  private final Cache<Key, List<Outline>> kept;

  /** An outline is many times the size of its text, so both bounds matter. */
  public OutlineCache(int maxTexts, int maxCharacters) {
    int leastWeight = maxCharacters / maxTexts;
    kept =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(maxCharacters)
            .<Key, List<Outline>>weigher((key, value) -> Math.max(key.text().length(), leastWeight))
            .build();
  }

  /** A comment that stands alone is a statement without tokens. */
  public List<Outline> get(String text, Dialect dialect) throws HindsightException {
    if (text.length() > Outline.SMALL) {
      return Outline.ofEach(text, dialect);
    }
    Key key = new Key(text, dialect);
    List<Outline> outlines = kept.getIfPresent(key);
    if (outlines == null) {
      outlines = Outline.ofEach(text, dialect);
      kept.put(key, outlines);
    }
    return outlines;
  }
}
