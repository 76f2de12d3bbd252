package dev.hindsight.recording;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Program;
import dev.hindsight.testing.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** An application in a process of its own, with the in-process driver and 256 MB of heap. */
final class Writer {
  private Writer() {}

  /** Prepares a write once, and commits it this often or until it touches no row. */
  static Program start(TestDatabase database, String sql, int times) throws IOException {
    return Program.java(
        List.of("-Xmx256m"),
        Writer.class,
        List.of(FrontEnd.IN_PROCESS.url(database.name()), sql, Integer.toString(times)));
  }

  /** Prints the number of rows written. */
  public static void main(String[] args) throws SQLException {
    try (Connection connection = DriverManager.getConnection(args[0], "postgres", "");
        PreparedStatement write = connection.prepareStatement(args[1])) {
      long total = 0;
      for (int left = Integer.parseInt(args[2]); left > 0; left--) {
        long count = write.executeLargeUpdate();
        if (count == 0) {
          break;
        }
        total += count;
      }
      System.out.print(total);
    }
  }
}
