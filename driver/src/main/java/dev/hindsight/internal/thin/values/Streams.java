package dev.hindsight.internal.thin.values;

import dev.hindsight.internal.error.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.sql.SQLException;

/** Reads the streams that an application binds. */
public final class Streams {
  /** A length that means: to the end. */
  public static final long ALL = Long.MAX_VALUE;

  private Streams() {}

  public static byte[] bytes(InputStream stream, long length) throws SQLException {
    try {
      return stream.readNBytes(limit(length));
    } catch (IOException e) {
      throw failed(e);
    }
  }

  public static String text(Reader reader, long length) throws SQLException {
    StringBuilder text = new StringBuilder();
    char[] chunk = new char[4096];
    try {
      for (int left = limit(length); left > 0; ) {
        int read = reader.read(chunk, 0, Math.min(left, chunk.length));
        if (read < 0) {
          break;
        }
        text.append(chunk, 0, read);
        left -= read;
      }
    } catch (IOException e) {
      throw failed(e);
    }
    return text.toString();
  }

  private static int limit(long length) throws SQLException {
    if (length < 0) {
      throw Problem.INVALID_ARGUMENT.exception("A stream's length cannot be " + length + ".");
    }
    return (int) Math.min(length, Integer.MAX_VALUE);
  }

  private static SQLException failed(IOException e) {
    return Problem.IO_ERROR.exception("The bound stream could not be read: " + e.getMessage(), e);
  }
}
