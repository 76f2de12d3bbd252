package dev.hindsight.internal.cli.shell;

import dev.hindsight.internal.error.HindsightException;
import java.io.PrintWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Prints CSV as PostgreSQL's COPY reads it: NULL is nothing, and an empty string is quoted. */
final class CsvPrinter {
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[\",\r\n]|^$|^\\\\\\.$");

  private CsvPrinter() {}

  static void print(ResultSet rows, PrintWriter out, boolean terminal) throws SQLException {
    List<String> labels = Format.labels(rows);
    out.println(
        labels.stream().map(label -> field(label, terminal)).collect(Collectors.joining(",")));
    while (rows.next()) {
      StringJoiner line = new StringJoiner(",");
      for (int i = 1; i <= labels.size(); i++) {
        String text = rows.getString(i);
        line.add(text == null ? "" : field(text, terminal));
      }
      out.println(line);
    }
  }

  private static String field(String text, boolean terminal) {
    String shown = terminal ? HindsightException.printable(text) : text;
    return NEEDS_QUOTES.matcher(shown).find() ? '"' + shown.replace("\"", "\"\"") + '"' : shown;
  }
}
