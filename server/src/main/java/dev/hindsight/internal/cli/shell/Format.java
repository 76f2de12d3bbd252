package dev.hindsight.internal.cli.shell;

import java.io.PrintWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;

/** The ways in which rows are printed. */
public enum Format {
  TABLE,
  CSV,
  JSON;

  /**
   * Prints all the rows.
   *
   * @param terminal whether a person is looking, in which case no cell may steer the terminal
   */
  public void print(ResultSet rows, PrintWriter out, boolean terminal) throws SQLException {
    switch (this) {
      case TABLE -> new TablePrinter(rows, out).print();
      case CSV -> CsvPrinter.print(rows, out, terminal);
      case JSON -> JsonPrinter.print(rows, out);
    }
  }

  static List<String> labels(ResultSet rows) throws SQLException {
    List<String> labels = new ArrayList<>();
    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
      labels.add(rows.getMetaData().getColumnLabel(i));
    }
    return labels;
  }

  static boolean isNumber(int sqlType) {
    return switch (sqlType) {
      case Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.NUMERIC, Types.REAL, Types.DOUBLE ->
          true;
      default -> false;
    };
  }
}
