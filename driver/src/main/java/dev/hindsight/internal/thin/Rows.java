package dev.hindsight.internal.thin;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinRequest;
import dev.hindsight.internal.thin.transport.ServerConnection;
import dev.hindsight.internal.thin.transport.Warnings;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A position in a result's rows, which come from the server a frame at a time. It holds one frame,
 * or every row if the result scrolls.
 */
final class Rows {
  private final ServerConnection server;
  private final Warnings warnings;

  /** The server's number for the result; zero for rows that were made here. */
  private final int result;

  private List<Frame.Column> columns;
  private List<@Nullable String[]> held;
  private boolean complete;
  private int fetchSize;

  /** How many rows came before those held. */
  private long dropped;

  /** The current row's number: zero before the first, and one more than the last's after it. */
  private long position;

  Rows(ServerConnection server, Warnings warnings, Frame first, boolean scrolls, int fetchSize)
      throws SQLException {
    this.server = server;
    this.warnings = warnings;
    this.fetchSize = fetchSize;
    result = first.result();
    columns = first.columns();
    held = first.decode();
    complete = first.last();
    while (scrolls && !complete) {
      held.addAll(fetch());
    }
  }

  Rows(ServerConnection server, List<Frame.Column> columns, List<@Nullable String[]> rows) {
    this.server = server;
    this.columns = columns;
    warnings = server.warnings();
    result = 0;
    held = rows;
    complete = true;
  }

  List<Frame.Column> columns() {
    return columns;
  }

  List<ThinReply.ColumnFacts> describe() throws SQLException {
    if (result == 0) {
      throw Facade.unsupported("Describing an array's elements beyond their label and JDBC type");
    }
    return requireNonNull(
        server
            .send(new ThinRequest.DescribeResult(result), warnings, ThinReply.Description.class)
            .columns());
  }

  int fetchSize() {
    return fetchSize;
  }

  void setFetchSize(int rows) {
    fetchSize = rows;
  }

  long position() {
    return position;
  }

  /** How many rows have arrived. */
  long count() {
    return dropped + held.size();
  }

  boolean onRow() {
    return position > dropped && position <= count();
  }

  @Nullable String[] current() throws SQLException {
    if (!onRow()) {
      throw Problem.WRONG_CURSOR_STATE.exception(
          "The result set is not on a row. Call next first.");
    }
    return held.get((int) (position - dropped - 1));
  }

  /** Whether a row follows the current one, which may take a fetch to learn. */
  boolean hasNext() throws SQLException {
    while (position == count() && !complete) {
      List<@Nullable String[]> next = fetch();
      if (onRow()) {
        next.add(0, current());
      }
      dropped = Math.max(0, position - 1);
      held = next;
    }
    return position < count();
  }

  boolean next() throws SQLException {
    boolean more = hasNext();
    position = Math.min(position + 1, count() + 1);
    return more;
  }

  /** Moves within a scrolling result. */
  boolean moveTo(long row) {
    position = Math.max(0, Math.min(row, count() + 1));
    return onRow();
  }

  void close() {
    held = List.of();
    if (!complete) {
      server.release(result);
    }
  }

  private List<@Nullable String[]> fetch() throws SQLException {
    Frame frame = server.send(new ThinRequest.Fetch(result, fetchSize), warnings, Frame.class);
    List<@Nullable String[]> rows = frame.decode();
    columns = frame.columns();
    complete = frame.last();
    return rows;
  }
}
