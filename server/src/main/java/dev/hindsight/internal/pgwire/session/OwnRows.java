package dev.hindsight.internal.pgwire.session;

import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.pgwire.message.BackendMessageType;
import dev.hindsight.internal.pgwire.message.Diagnostic;
import dev.hindsight.internal.pgwire.message.FieldReader;
import dev.hindsight.internal.pgwire.message.ReplyStep;
import dev.hindsight.internal.pgwire.message.ReplyStep.Handling;
import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the answer to Hindsight's own SQL from the client: the last query's rows, or the error. */
final class OwnRows implements ReplyStep.Reader {
  private static final int TEXT_ARRAY = 1009;

  private record Column(String name, boolean isArray) {}

  private final Charset charset;
  private final Charset clientCharset;
  private final boolean passesNotices;
  private final List<Column> columns = new ArrayList<>();
  private final List<Row> rows = new ArrayList<>();
  private @Nullable Diagnostic error;

  OwnRows(Charset charset, Charset clientCharset, boolean passesNotices) {
    this.charset = charset;
    this.clientCharset = clientCharset;
    this.passesNotices = passesNotices;
  }

  /** Call it once PostgreSQL is ready. */
  List<Row> rows() throws ServerError {
    if (error != null) {
      throw new ServerError(error);
    }
    return rows;
  }

  @Override
  public Handling handling(byte type, int length) {
    return switch (type) {
      case BackendMessageType.ROW_DESCRIPTION, BackendMessageType.ERROR -> Handling.READ;
      case BackendMessageType.DATA_ROW ->
          columns.isEmpty() && length > 2 ? Handling.DROP : Handling.READ;
      case BackendMessageType.NOTICE -> passesNotices ? Handling.READ : Handling.DROP;
      default -> Handling.DROP;
    };
  }

  @Override
  public @Nullable ByteBuf read(byte type, ByteBuf body) {
    if (type == BackendMessageType.ROW_DESCRIPTION) {
      describe(new FieldReader(body));
    } else if (type == BackendMessageType.DATA_ROW) {
      rows.add(row(new FieldReader(body)));
    } else {
      Diagnostic diagnostic = Diagnostic.decode(body, charset);
      if (type == BackendMessageType.NOTICE || diagnostic.isFatal()) {
        return diagnostic.without(Diagnostic.POSITION).encode(type, clientCharset);
      }
      error = diagnostic;
    }
    return null;
  }

  private void describe(FieldReader fields) {
    columns.clear();
    rows.clear();
    for (int count = fields.int16(); count > 0; count--) {
      String name = fields.text().toString(charset);
      fields.bytes(6);
      columns.add(new Column(name, fields.int32() == TEXT_ARRAY));
      fields.bytes(8);
    }
  }

  private Row row(FieldReader fields) {
    Map<String, String> values = new HashMap<>();
    Map<String, List<String>> arrays = new HashMap<>();
    fields.int16();
    for (Column column : columns) {
      ByteBuf cell = fields.value();
      if (cell != null && column.isArray()) {
        arrays.put(column.name(), elements(cell.toString(charset)));
      } else if (cell != null) {
        values.put(column.name(), cell.toString(charset));
      }
    }
    return new Row(values, arrays);
  }

  /** Those of an array of one dimension that are not NULL. */
  private static List<String> elements(String literal) {
    List<String> elements = new ArrayList<>();
    int end = literal.length() - 1;
    int at = literal.indexOf('{') + 1;
    while (at < end) {
      boolean quoted = literal.charAt(at) == '"';
      StringBuilder element = new StringBuilder();
      at += quoted ? 1 : 0;
      while (at < end && literal.charAt(at) != (quoted ? '"' : ',')) {
        at += literal.charAt(at) == '\\' ? 1 : 0;
        element.append(literal.charAt(at++));
      }
      at += quoted ? 2 : 1;
      if (quoted || !"NULL".contentEquals(element)) {
        elements.add(element.toString());
      }
    }
    return List.copyOf(elements);
  }
}
