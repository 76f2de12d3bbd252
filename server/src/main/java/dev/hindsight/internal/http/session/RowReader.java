package dev.hindsight.internal.http.session;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import dev.hindsight.internal.thin.message.Failure;
import dev.hindsight.internal.thin.message.Frame;
import java.io.IOException;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.postgresql.util.PGobject;

/** Reads a result set's rows as the cells of frames, with a bounded amount in memory. */
final class RowReader {
  private static final int FRAME_BYTES = 256 * 1024;

  /** How much to ask of PostgreSQL at once, going by the widest row so far. */
  private static final int FETCH_BYTES = 1024 * 1024;

  private static final int FIRST_FETCH_ROWS = 16;
  private static final int MAX_FETCH_ROWS = 4096;

  /** The rows of one frame. */
  record Chunk(int rows, ByteString cells) {}

  private final ResultSet source;
  private final ResultSetMetaData metadata;
  private final List<Frame.Column> columns = new ArrayList<>();

  /** Rows that pgjdbc is known to hold, after which it asks PostgreSQL for more. */
  private int buffered;

  private int widestRow = 1;
  private boolean finished;

  RowReader(ResultSet source) throws SQLException {
    this.source = source;
    metadata = source.getMetaData();
    buffered = source.getFetchSize() == 0 ? Integer.MAX_VALUE : source.getFetchSize();
    for (int i = 1; i <= metadata.getColumnCount(); i++) {
      columns.add(JdbcMetadata.column(metadata, i));
    }
  }

  /** Small, because nothing is known yet of how wide the rows are. */
  static int firstFetch(int wanted) {
    return wanted <= 0 ? FIRST_FETCH_ROWS : Math.min(wanted, FIRST_FETCH_ROWS);
  }

  ResultSetMetaData metadata() {
    return metadata;
  }

  List<Frame.Column> columns() {
    return List.copyOf(columns);
  }

  boolean isFinished() {
    return finished;
  }

  /** Reads a frame's worth, and makes PostgreSQL compute no more than the given number of rows. */
  Chunk read(long most) throws SQLException, IOException {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, 512);
    int rows = 0;
    while (rows < most
        && rows < FRAME_BYTES
        && out.getTotalBytesWritten() < FRAME_BYTES
        && next(most - rows)) {
      int start = out.getTotalBytesWritten();
      for (int i = 1; i <= columns.size(); i++) {
        String text = source.getString(i);
        Frame.writeCell(out, text);
        if (text != null) {
          nameValueType(i);
        }
      }
      widestRow = Math.max(widestRow, out.getTotalBytesWritten() - start);
      rows++;
    }
    out.flush();
    return new Chunk(rows, bytes.toByteString());
  }

  /** Notices that PostgreSQL sent with rows after the first fetch. */
  void moveWarnings(List<Failure> warnings) throws SQLException {
    warnings.addAll(Failure.ofWarnings(source.getWarnings()));
    source.clearWarnings();
  }

  private boolean next(long most) throws SQLException {
    if (buffered == 0) {
      buffered =
          (int) Math.max(1, Math.min(most, Math.min(MAX_FETCH_ROWS, FETCH_BYTES / widestRow)));
      source.setFetchSize(buffered);
    }
    buffered--;
    finished = !source.next();
    return !finished;
  }

  /**
   * Asks a value for its type, since getColumnTypeName costs a catalog query at every execution.
   */
  private void nameValueType(int i) throws SQLException {
    Frame.Column column = columns.get(i - 1);
    if (column.valueType() != null) {
      return;
    }
    switch (column.sqlType()) {
      case Types.ARRAY -> {
        Array array = source.getArray(i);
        columns.set(i - 1, column.holding(array.getBaseTypeName(), array.getBaseType()));
      }
      case Types.OTHER, Types.STRUCT, Types.DISTINCT ->
          columns.set(i - 1, column.holding(typeOfValue(i), column.sqlType()));
      default -> {}
    }
  }

  private String typeOfValue(int i) throws SQLException {
    try {
      Object value = source.getObject(i);
      if (value instanceof PGobject object) {
        return requireNonNull(object.getType());
      } else if (value instanceof UUID) {
        return "uuid";
      }
    } catch (SQLException | RuntimeException e) {
      // pgjdbc cannot make an object of this value, but its text can still be read.
    }
    return metadata.getColumnTypeName(i);
  }
}
