package dev.hindsight.testing;

import static dev.hindsight.testing.Threads.untilClosed;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Passes HTTP between clients and a server on loopback. It counts requests, and can lose or repeat
 * one.
 */
public final class TcpRelay implements AutoCloseable {
  /** What befalls a request. */
  public enum Fault {
    NONE,
    /** The server answers, but the client sees only its socket close. */
    LOSE_REPLY,
    /** The server gets it twice, and the client gets the second answer. */
    REPEAT
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicInteger requests = new AtomicInteger();
  private final AtomicReference<Fault> next = new AtomicReference<>(Fault.NONE);

  public TcpRelay(int serverPort) throws IOException {
    untilClosed(
        () -> {
          while (true) {
            Socket client = listener.accept();
            sockets.add(client);
            untilClosed(() -> pass(client, serverPort));
          }
        });
  }

  public int port() {
    return listener.getLocalPort();
  }

  public int requests() {
    return requests.get();
  }

  public void onNextRequest(Fault fault) {
    next.set(fault);
  }

  /** Closes every client's socket, as the death of its process would. */
  public void cut() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }

  private Object pass(Socket client, int serverPort) throws IOException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      while (true) {
        byte[] request = message(client.getInputStream());
        requests.incrementAndGet();
        Fault fault = next.getAndSet(Fault.NONE);
        byte[] reply = exchange(server, request);
        if (fault == Fault.LOSE_REPLY) {
          return reply;
        }
        client.getOutputStream().write(fault == Fault.REPEAT ? exchange(server, request) : reply);
      }
    }
  }

  private static byte[] exchange(Socket server, byte[] request) throws IOException {
    server.getOutputStream().write(request);
    return message(server.getInputStream());
  }

  private static byte[] message(InputStream in) throws IOException {
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    while (!message.toString(ISO_8859_1).endsWith("\r\n\r\n")) {
      int octet = in.read();
      if (octet < 0) {
        throw new EOFException();
      }
      message.write(octet);
    }
    Matcher length =
        Pattern.compile("(?i)content-length: (\\d+)").matcher(message.toString(ISO_8859_1));
    message.write(in.readNBytes(length.find() ? Integer.parseInt(length.group(1)) : 0));
    return message.toByteArray();
  }
}
