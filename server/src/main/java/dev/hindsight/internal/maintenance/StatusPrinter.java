package dev.hindsight.internal.maintenance;

import static dev.hindsight.internal.error.HindsightException.printable;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.hindsight.internal.client.TableStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;

/** Prints the states of tables for people or for programs. */
public final class StatusPrinter {
  private static final List<String> HEADINGS =
      List.of("table", "state", "capture", "covered since", "last snapshot", "history", "versions");
  private static final int FIRST_NUMBER = HEADINGS.indexOf("history");
  private static final List<String> UNITS = List.of("B", "kB", "MB", "GB", "TB");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private StatusPrinter() {}

  /** A line for each table, and then the reason and the remedy of each that is not recording. */
  public static void text(List<TableStatus> tables, PrintWriter out) {
    List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
    tables.forEach(table -> rows.add(cells(table)));
    printAligned(rows, out);
    for (TableStatus table : tables) {
      if (!table.isRecording()) {
        out.println();
        out.println(printable(table.name() + ": " + table.reason().orElse(table.state()) + "."));
        table.remedy().ifPresent(remedy -> out.println("  " + printable(remedy) + ";"));
      }
    }
  }

  /** The error is one that kept the states from being read. */
  public static void json(List<TableStatus> tables, Optional<String> error, PrintWriter out)
      throws IOException {
    String status = tables.stream().allMatch(TableStatus::isRecording) ? "complete" : "incomplete";
    JsonReport.print(
        out, error.isPresent() ? "unchecked" : status, error, tables, StatusPrinter::fields);
  }

  private static void fields(JsonGenerator json, TableStatus table) throws IOException {
    json.writeStringField("table", table.name().toString());
    json.writeObjectField("history_table", table.history().orElse(null));
    json.writeStringField("state", table.state());
    json.writeObjectField("reason", table.reason().orElse(null));
    json.writeObjectField("remedy", table.remedy().orElse(null));
    json.writeObjectField("capture", table.capture().orElse(null));
    json.writeObjectField(
        "covered_since", table.coveredSince().map(Instant::toString).orElse(null));
    json.writeObjectField(
        "last_snapshot", table.lastSnapshot().map(Instant::toString).orElse(null));
    json.writeObjectField("last_gap", table.lastGap().map(Instant::toString).orElse(null));
    json.writeObjectField("last_gap_cause", table.lastGapCause().orElse(null));
    json.writeObjectField("history_bytes", table.historyBytes().orElse(null));
    json.writeObjectField("versions", table.versions().orElse(null));
  }

  private static List<String> cells(TableStatus table) {
    return List.of(
        printable(table.name().toString()),
        table.state(),
        printable(table.capture().orElse("")),
        table.coveredSince().map(TIME::format).orElse(""),
        table.lastSnapshot().map(TIME::format).orElse(""),
        table.historyBytes().map(StatusPrinter::size).orElse(""),
        table.versions().map(String::valueOf).orElse(""));
  }

  private static void printAligned(List<List<String>> rows, PrintWriter out) {
    StringJoiner layout = new StringJoiner("  ");
    for (int i = 0; i < HEADINGS.size(); i++) {
      int column = i;
      int width = rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
      layout.add((column < FIRST_NUMBER ? "%-" : "%") + width + "s");
    }
    rows.forEach(
        row ->
            out.println(
                String.format(Locale.ROOT, layout.toString(), row.toArray()).stripTrailing()));
  }

  /** With up to five digits, as pg_size_pretty has it. */
  private static String size(long bytes) {
    int unit = 0;
    long number = bytes;
    for (; number >= 10 * 1024 && unit < UNITS.size() - 1; unit++) {
      number = (number + 512) / 1024;
    }
    return number + " " + UNITS.get(unit);
  }
}
