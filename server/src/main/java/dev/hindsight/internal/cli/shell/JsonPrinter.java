package dev.hindsight.internal.cli.shell;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.hindsight.internal.error.HindsightException;
import java.io.PrintWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Prints a JSON array with one object on each line. */
final class JsonPrinter {
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(e[+-]?\\d+)?");

  /** Control characters that JSON allows in a string, but that a terminal would obey. */
  private static final Pattern HIGH_CONTROLS = Pattern.compile("[\\x7f-\\x9f]");

  private JsonPrinter() {}

  static void print(ResultSet rows, PrintWriter out) throws SQLException {
    List<String> keys = keys(Format.labels(rows));
    String separator = "";
    out.print("[");
    while (rows.next()) {
      StringJoiner object = new StringJoiner(", ", "{", "}");
      for (int i = 1; i <= keys.size(); i++) {
        object.add(keys.get(i - 1) + ": " + value(rows, i));
      }
      out.println(separator);
      out.print(
          "  "
              + HIGH_CONTROLS
                  .matcher(object.toString())
                  .replaceAll(
                      control ->
                          Matcher.quoteReplacement(HindsightException.printable(control.group()))));
      separator = ",";
    }
    if (!separator.isEmpty()) {
      out.println();
    }
    out.println("]");
  }

  /** A repeated label gets a number, since a reader would keep only one of the two. */
  private static List<String> keys(List<String> labels) {
    Set<String> keys = new LinkedHashSet<>();
    for (String label : labels) {
      String key = label;
      for (int n = 2; keys.contains(key) || (!key.equals(label) && labels.contains(key)); n++) {
        key = label + "_" + n;
      }
      keys.add(key);
    }
    return keys.stream().map(JsonPrinter::quote).toList();
  }

  private static String value(ResultSet rows, int i) throws SQLException {
    String text = rows.getString(i);
    if (text == null) {
      return "null";
    }
    int type = rows.getMetaData().getColumnType(i);
    if (Format.isNumber(type) && NUMBER.matcher(text).matches()) {
      return text;
    } else if (type == Types.BIT && (text.equals("t") || text.equals("f"))) {
      return Boolean.toString(text.equals("t"));
    } else if (type == Types.OTHER
        && Set.of("json", "jsonb").contains(rows.getMetaData().getColumnTypeName(i))) {
      // In valid JSON these can only be white space between tokens.
      return text.replaceAll("[\r\n\t]", " ");
    }
    return quote(text);
  }

  private static String quote(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
