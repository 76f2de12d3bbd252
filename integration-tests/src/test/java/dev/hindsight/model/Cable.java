package dev.hindsight.model;

import static dev.hindsight.testing.Threads.untilClosed;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/** Passes bytes of any protocol to a port on loopback, and breaks when it is told to. */
final class Cable implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private volatile Callable<Boolean> losesRequest = () -> false;
  private volatile Callable<Boolean> losesReply = () -> false;

  Cable(int port) throws IOException {
    untilClosed(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
            untilClosed(() -> pass(client, server, () -> losesRequest.call()));
            untilClosed(() -> pass(server, client, () -> losesReply.call()));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  /** The condition is asked before bytes go to the server. If it holds, their connection breaks. */
  void loseRequestIf(Callable<Boolean> condition) {
    losesRequest = condition;
  }

  /** The same for bytes that go to the client. */
  void loseReplyIf(Callable<Boolean> condition) {
    losesReply = condition;
  }

  /** Breaks every connection. New ones can still be made. */
  void cut() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }

  private Void pass(Socket from, Socket to, Callable<Boolean> loses) throws Exception {
    sockets.add(from);
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      byte[] bytes = new byte[1 << 16];
      for (int count = in.read(bytes); count > 0 && !loses.call(); count = in.read(bytes)) {
        to.getOutputStream().write(bytes, 0, count);
      }
      return null;
    } finally {
      sockets.remove(from);
    }
  }
}
