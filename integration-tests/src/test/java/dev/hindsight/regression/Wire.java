package dev.hindsight.regression;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** A socket that carries messages, to a server or to psql. */
final class Wire implements AutoCloseable {
  private static final int PATIENCE_MILLIS = 300_000;

  private final Socket socket;
  private final DataInputStream in;
  private final DataOutputStream out;

  Wire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(PATIENCE_MILLIS);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
  }

  /** The first message, which has no type. */
  void passStartupTo(Wire server) throws IOException {
    int length = in.readInt();
    server.out.writeInt(length);
    server.out.write(in.readNBytes(length - 4));
    server.out.flush();
  }

  Message read() throws IOException {
    char type = (char) in.readUnsignedByte();
    return new Message(type, new String(in.readNBytes(in.readInt() - 4), ISO_8859_1));
  }

  /** Reads up to and including a message of one of these types. */
  List<Message> readUntil(String types) throws IOException {
    List<Message> messages = new ArrayList<>();
    Message message;
    do {
      message = read();
      messages.add(message);
    } while (types.indexOf(message.type()) < 0);
    return messages;
  }

  void send(List<Message> messages) throws IOException {
    for (Message message : messages) {
      out.writeByte(message.type());
      out.writeInt(message.body().length() + 4);
      out.write(message.body().getBytes(ISO_8859_1));
    }
    out.flush();
  }

  RawAnswer ask(String sql) throws IOException {
    send(List.of(Message.query(sql)));
    return new RawAnswer(readUntil("Z"));
  }

  /** Waits until the other end has closed, so that its backend has dropped its temporary tables. */
  void awaitEnd() throws IOException {
    in.readAllBytes();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
