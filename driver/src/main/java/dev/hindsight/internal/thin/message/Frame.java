package dev.hindsight.internal.thin.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import dev.hindsight.internal.error.Problem;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of a result's rows. Every cell is PostgreSQL's own text, so nothing is rounded or shifted
 * on the way.
 *
 * @param result the number by which to ask for further frames
 */
public record Frame(int result, List<Column> columns, int rows, ByteString cells, boolean last)
    implements ThinReply.Outcome {

  /**
   * What is needed to read a column's cells.
   *
   * @param valueType the PostgreSQL type of an array's elements, or of a value for which JDBC has
   *     no class; null for other columns, and until the first cell that is not NULL
   * @param valueSqlType the JDBC type of those elements or that value
   */
  public record Column(
      String label, int sqlType, String className, @Nullable String valueType, int valueSqlType) {
    public Column holding(String type, int itsSqlType) {
      return new Column(label, sqlType, className, type, itsSqlType);
    }
  }

  /** Appends a cell: its length plus one, or zero for NULL, and then its bytes. */
  public static void writeCell(CodedOutputStream out, @Nullable String text) throws IOException {
    if (text == null) {
      out.writeUInt32NoTag(0);
    } else {
      byte[] bytes = text.getBytes(UTF_8);
      out.writeUInt32NoTag(bytes.length + 1);
      out.writeRawBytes(bytes);
    }
  }

  public List<@Nullable String[]> decode() throws SQLException {
    CodedInputStream in = cells.newCodedInput();
    List<@Nullable String[]> decoded = new ArrayList<>();
    try {
      for (int row = 0; row < rows; row++) {
        @Nullable String[] texts = new String[columns.size()];
        for (int column = 0; column < texts.length; column++) {
          int length = in.readUInt32() - 1;
          texts[column] = length == -1 ? null : new String(in.readRawBytes(length), UTF_8);
        }
        decoded.add(texts);
      }
    } catch (IOException e) {
      throw Problem.PROTOCOL_VIOLATION.exception("The server sent malformed rows.", e);
    }
    return decoded;
  }
}
