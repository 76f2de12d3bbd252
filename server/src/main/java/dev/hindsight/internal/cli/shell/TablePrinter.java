package dev.hindsight.internal.cli.shell;

import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.error.HindsightException;
import java.io.PrintWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jline.utils.WCWidth;

/**
 * Prints aligned columns. It measures a page of rows at a time, so that no result is held whole.
 */
final class TablePrinter {
  private static final int PAGE_ROWS = 1000;

  /** A longer cell overflows, rather than padding every other row to its width. */
  private static final int MAX_WIDTH = 120;

  private final ResultSet rows;
  private final PrintWriter out;
  private final List<String> labels;
  private final int[] widths;
  private final boolean[] numeric;

  TablePrinter(ResultSet rows, PrintWriter out) throws SQLException {
    this.rows = rows;
    this.out = out;
    labels = Format.labels(rows).stream().map(HindsightException::printable).toList();
    widths = new int[labels.size()];
    numeric = new boolean[labels.size()];
    for (int i = 0; i < numeric.length; i++) {
      numeric[i] = Format.isNumber(rows.getMetaData().getColumnType(i + 1));
    }
  }

  void print() throws SQLException {
    measure(labels);
    List<List<String>> page = page();
    line(labels);
    out.println(Arrays.stream(widths).mapToObj("-"::repeat).collect(Collectors.joining("-+-")));
    long count = 0;
    for (; !page.isEmpty() && !out.checkError(); page = page()) {
      page.forEach(this::line);
      count += page.size();
    }
    out.println(count == 1 ? "(1 row)" : "(" + count + " rows)");
  }

  private List<List<String>> page() throws SQLException {
    List<List<String>> page = new ArrayList<>();
    while (page.size() < PAGE_ROWS && rows.next()) {
      List<String> cells = new ArrayList<>();
      for (int i = 1; i <= widths.length; i++) {
        cells.add(HindsightException.printable(requireNonNullElse(rows.getString(i), "")));
      }
      measure(cells);
      page.add(cells);
    }
    return page;
  }

  private void measure(List<String> cells) {
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], Math.min(MAX_WIDTH, width(cells.get(i))));
    }
  }

  private void line(List<String> cells) {
    StringJoiner line = new StringJoiner(" | ");
    for (int i = 0; i < widths.length; i++) {
      String padding = " ".repeat(Math.max(0, widths[i] - width(cells.get(i))));
      line.add(numeric[i] ? padding + cells.get(i) : cells.get(i) + padding);
    }
    out.println(line.toString().stripTrailing());
  }

  private static int width(String text) {
    return text.codePoints().map(point -> Math.max(0, WCWidth.wcwidth(point))).sum();
  }
}
