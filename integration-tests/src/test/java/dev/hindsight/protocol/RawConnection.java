package dev.hindsight.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A client that sends exactly the messages that it is told to, and shares no code with Hindsight's.
 * Its strings have one character for each byte.
 */
final class RawConnection implements AutoCloseable {
  static final String SYNC = message('S', "");
  static final String FLUSH = message('H', "");
  static final String COPY_DONE = message('c', "");

  private final Socket socket;
  private final DataInputStream in;
  private String key = "";

  /** Connects, and says nothing. */
  RawConnection(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(60_000);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /** Each setting is a name and then its value. */
  static RawConnection login(int port, String database, String... settings) throws IOException {
    RawConnection wire = new RawConnection(port);
    wire.send(startup(database, settings));
    List<String> replies = wire.untilReady();
    if (!replies.get(replies.size() - 1).equals("Z I")) {
      throw new IOException("The login failed: " + replies);
    }
    return wire;
  }

  static String startup(String database, String... settings) {
    String pairs =
        Stream.concat(Stream.of("user", "postgres", "database", database), Stream.of(settings))
            .collect(Collectors.joining("\0", "", "\0\0"));
    return int32(pairs.length() + 8) + int32(3 << 16) + pairs;
  }

  static String query(String sql) {
    return message('Q', sql + '\0');
  }

  static String parse(String name, String sql) {
    return message('P', name + '\0' + sql + '\0' + int16(0));
  }

  static String bind(String portal, String statement, String... values) {
    return bind(portal, statement, List.of(), values);
  }

  static String bind(String portal, String statement, List<Integer> formats, String... values) {
    StringBuilder body = new StringBuilder(portal + '\0' + statement + '\0' + int16(0));
    body.append(int16(values.length));
    Stream.of(values).forEach(value -> body.append(int32(value.length())).append(value));
    body.append(int16(formats.size()));
    formats.forEach(format -> body.append(int16(format)));
    return message('B', body.toString());
  }

  static String describe(char target, String name) {
    return message('D', target + name + '\0');
  }

  static String execute(String portal, int rows) {
    return message('E', portal + '\0' + int32(rows));
  }

  static String free(char target, String name) {
    return message('C', target + name + '\0');
  }

  /** What libpq sends for one statement, but for the Sync. */
  static String run(String sql, String... values) {
    return parse("", sql) + bind("", "", values) + describe('P', "") + execute("", 0);
  }

  static String copyData(String data) {
    return message('d', data);
  }

  static String message(char type, String body) {
    return type + int32(body.length() + 4) + body;
  }

  static String int32(int value) {
    return new String(ByteBuffer.allocate(4).putInt(value).array(), ISO_8859_1);
  }

  static String int16(int value) {
    return int32(value).substring(2);
  }

  /** The packet that cancels what this connection runs. */
  String cancelRequest() {
    return int32(key.length() + 8) + int32(80877102) + key;
  }

  void send(String... messages) throws IOException {
    socket.getOutputStream().write(String.join("", messages).getBytes(ISO_8859_1));
  }

  /** Sends messages that end with one Sync or Query. */
  List<String> ask(String... messages) throws IOException {
    send(messages);
    return untilReady();
  }

  List<String> untilReady() throws IOException {
    return until("Z");
  }

  /** The messages up to the first that starts so, or else up to "closed". */
  List<String> until(String start) throws IOException {
    List<String> replies = new ArrayList<>();
    String reply;
    do {
      reply = next();
      // Only Hindsight sends this, and documents it.
      if (!(reply.startsWith("N ") && reply.contains("compared whole"))) {
        replies.add(reply);
      }
    } while (!reply.startsWith(start) && !reply.equals("closed"));
    return replies;
  }

  /** One message, without what differs between two databases that were set up alike. */
  String next() throws IOException {
    int type = in.read();
    if (type < 0) {
      return "closed";
    }
    ByteBuffer body = ByteBuffer.wrap(in.readNBytes(in.readInt() - 4));
    List<String> parts = new ArrayList<>(List.of(Character.toString(type)));
    switch (type) {
      case 'E', 'N' -> {
        for (String field = text(body); !field.isEmpty(); field = text(body)) {
          if ("SCMP".indexOf(field.charAt(0)) >= 0) {
            parts.add(field.substring(1));
          }
        }
      }
      case 'T' -> {
        for (int count = body.getShort(); count > 0; count--) {
          String name = text(body);
          boolean ofTable = body.getInt() != 0;
          parts.add(
              name
                  + List.of(
                      ofTable,
                      body.getShort(),
                      body.getInt(),
                      body.getShort(),
                      body.getInt(),
                      body.getShort()));
        }
      }
      case 'D' -> {
        for (int count = body.getShort(); count > 0; count--) {
          int length = body.getInt();
          parts.add(length < 0 ? "NULL" : bytes(body, length));
        }
      }
      case 'A' -> parts.add(bytes(body.position(4), body.remaining()).replace('\0', ' ').strip());
      case 'K' -> key = bytes(body, body.remaining());
      default -> parts.add(bytes(body, body.remaining()).replace('\0', ' ').strip());
    }
    if (body.hasRemaining()) {
      throw new IOException("A message is longer than its fields: " + parts);
    }
    return String.join(" ", parts).strip();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private static String bytes(ByteBuffer body, int length) {
    byte[] bytes = new byte[length];
    body.get(bytes);
    return new String(bytes, ISO_8859_1);
  }

  private static String text(ByteBuffer body) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    for (byte next = body.get(); next != 0; next = body.get()) {
      text.write(next);
    }
    return text.toString(ISO_8859_1);
  }
}
