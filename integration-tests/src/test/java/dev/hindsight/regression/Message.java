package dev.hindsight.regression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A message of PostgreSQL's protocol. Its body has one character for each byte. */
record Message(char type, String body) {
  static Message query(String sql) {
    return new Message('Q', sql + '\0');
  }

  /** The fields of an error or a notice, by their codes. */
  Map<Character, String> fields() {
    Map<Character, String> fields = new LinkedHashMap<>();
    for (String field : Splitter.on('\0').omitEmptyStrings().split(body)) {
      fields.put(field.charAt(0), field.substring(1));
    }
    return fields;
  }

  String field(char code) {
    return fields().getOrDefault(code, "");
  }

  /** The values of a row. */
  List<String> cells() {
    ByteBuffer in = bytes();
    List<String> cells = new ArrayList<>();
    for (int count = in.getShort(); count > 0; count--) {
      int length = in.getInt();
      int end = in.position() + Math.max(length, 0);
      cells.add(length < 0 ? "\0NULL" : body.substring(in.position(), end));
      in.position(end);
    }
    return cells;
  }

  int firstInteger() {
    return bytes().getInt();
  }

  /** For a message of a client's. A call of a large-object function has oids as its arguments. */
  String requestText() {
    return switch (type) {
      case 'Q' -> body.substring(0, body.length() - 1);
      case 'F' -> "function " + firstInteger();
      default -> type + " " + body;
    };
  }

  /** All that it tells a client, but for the place in PostgreSQL's source and the process id. */
  String text() {
    List<String> parts = new ArrayList<>();
    switch (type) {
      case 'E', 'N' ->
          fields()
              .forEach(
                  (code, value) -> {
                    if ("VFLR".indexOf(code) < 0) {
                      parts.add(code + "=" + value);
                    }
                  });
      case 'D' -> parts.addAll(cells());
      case 'T' -> parts.addAll(columns());
      case 'A' -> parts.add(body.substring(4));
      case 'V' -> parts.add(body.length() == 8 ? "" + bytes().getInt(4) : body);
      default -> parts.add(body.endsWith("\0") ? body.substring(0, body.length() - 1) : body);
    }
    return type + " " + String.join("\0", parts);
  }

  /** Every run has other oids for its tables and types, so those are masked at once. */
  private List<String> columns() {
    ByteBuffer in = bytes();
    List<String> columns = new ArrayList<>();
    for (int count = in.getShort(); count > 0; count--) {
      String name = body.substring(in.position(), body.indexOf('\0', in.position()));
      in.position(in.position() + name.length() + 1);
      List<Number> origin =
          List.of(
              in.getInt(), in.getShort(), in.getInt(), in.getShort(), in.getInt(), in.getShort());
      columns.add(name + Oids.masked(origin.toString()));
    }
    return columns;
  }

  private ByteBuffer bytes() {
    return ByteBuffer.wrap(body.getBytes(ISO_8859_1));
  }
}
