package dev.hindsight.internal.http.avatica;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.http.session.Cursors;
import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.message.ThinReply;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.ColumnMetaData;
import org.apache.calcite.avatica.Meta;
import org.jspecify.annotations.Nullable;

/**
 * A result that Avatica's own client reads by offset. The last frame is kept, since it may ask
 * twice.
 */
final class AvaticaResult {
  private static final int DEFAULT_ROWS = 100;

  private final List<ColumnMetaData> columns;
  private final int number;
  private Iterator<@Nullable String[]> pending;
  private boolean complete;
  private long offset;
  private Meta.@Nullable Frame lastSent;

  AvaticaResult(Frame first, Cursors cursors) throws SQLException {
    number = first.result();
    columns = columns(cursors.describe(number));
    pending = first.decode().iterator();
    complete = first.last();
  }

  static List<ColumnMetaData> columns(List<ThinReply.ColumnFacts> facts) {
    return IntStream.range(0, facts.size())
        .mapToObj(i -> AvaticaValues.column(i, facts.get(i)))
        .toList();
  }

  List<ColumnMetaData> columns() {
    return columns;
  }

  /**
   * A frame is never larger than what the session hands over at once, however many rows are asked
   * for.
   */
  Meta.Frame frame(long from, int most, Cursors cursors) throws SQLException {
    if (lastSent != null && lastSent.offset == from) {
      return lastSent;
    }
    if (from != offset) {
      throw Problem.WRONG_CURSOR_STATE.exception(
          "Rows were asked for from " + from + ", but the result is at " + offset + ".");
    }
    if (!pending.hasNext() && !complete) {
      Frame next = cursors.fetch(number, 0, new ArrayList<>());
      pending = next.decode().iterator();
      complete = next.last();
    }
    List<Object> rows = new ArrayList<>();
    while (pending.hasNext() && rows.size() < (most > 0 ? most : DEFAULT_ROWS)) {
      // Counted first, so that a row which cannot be converted is not skipped by asking again.
      offset++;
      rows.add(row(pending.next()));
    }
    lastSent = new Meta.Frame(from, complete && !pending.hasNext(), rows);
    return lastSent;
  }

  void close(Cursors cursors) {
    cursors.release(number);
  }

  private List<@Nullable Object> row(@Nullable String[] texts) throws SQLException {
    List<@Nullable Object> cells = new ArrayList<>();
    for (int i = 0; i < texts.length; i++) {
      String text = texts[i];
      cells.add(text == null ? null : AvaticaValues.cell(columns.get(i), text));
    }
    return cells;
  }
}
