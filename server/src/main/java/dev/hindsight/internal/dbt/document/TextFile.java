package dev.hindsight.internal.dbt.document;

import dev.hindsight.internal.text.SavedText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file that people edit. */
public final class TextFile {
  static final int MAX_BYTES = 5 << 20;

  private TextFile() {}

  public static String read(Path file) throws BadFileException {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw new BadFileException(file, "cannot be read (" + e + ").");
    }
    if (bytes.length > MAX_BYTES) {
      throw new BadFileException(file, "is over 5 MB. Split it into smaller files.");
    }
    return SavedText.decode(bytes);
  }

  /** The line, counted from 1, that holds an offset. */
  public static int line(String text, int offset) {
    return 1 + (int) text.chars().limit(offset).filter(c -> c == '\n').count();
  }
}
