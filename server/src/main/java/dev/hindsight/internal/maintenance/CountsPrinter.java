package dev.hindsight.internal.maintenance;

import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Name;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;

/** Prints a line for each table as its SNAPSHOT ends. */
public final class CountsPrinter implements SnapshotRun.Listener {
  private final PrintWriter out;
  private final PrintWriter err;
  private final Progress progress;
  private final String layout;

  public CountsPrinter(List<Name> tables, PrintWriter out, PrintWriter err, Progress progress) {
    this.out = out;
    this.err = err;
    this.progress = progress;
    int width = tables.stream().mapToInt(table -> shown(table).length()).max().orElse(0);
    layout = "%-" + Math.max(width, "table".length()) + "s  %8s  %8s  %8s";
    progress.expect(tables.size());
    row("table", "inserted", "changed", "deleted");
  }

  @Override
  public void starting(Name table) {
    progress.start(table);
  }

  @Override
  public void finished(Name table, SnapshotRun.Counts counts) {
    progress.clear();
    row(shown(table), counts.inserted(), counts.changed(), counts.deleted());
  }

  @Override
  public void failed(Name table, SQLException failure) {
    progress.clear();
    SqlClient.say(err, "hindsight: " + shown(table) + ": " + failure.getMessage());
  }

  private void row(Object... cells) {
    SqlClient.say(out, String.format(Locale.ROOT, layout, cells));
  }

  private static String shown(Name table) {
    return HindsightException.printable(table.toString());
  }
}
