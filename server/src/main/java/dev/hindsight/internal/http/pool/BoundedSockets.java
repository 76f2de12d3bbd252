package dev.hindsight.internal.http.pool;

import dev.hindsight.internal.error.Problem;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.SocketFactory;

/**
 * Makes sockets that fail when PostgreSQL sends too much in one go. pgjdbc holds a whole reply in
 * memory, so one that cannot be streamed must end its own connection, and not exhaust the server.
 * pgjdbc's maxResultBuffer counts neither notices nor what each row costs beyond its cells.
 */
public final class BoundedSockets extends SocketFactory {
  /** On the heap, narrow rows take about six times what they took on the wire. */
  private static final long LIMIT = Runtime.getRuntime().maxMemory() / 12;

  private static final class TooMuch extends IOException {
    private static final long serialVersionUID = 1L;
  }

  /** The error itself, or a clearer one if the bound caused it. */
  public static SQLException explain(SQLException error) {
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof TooMuch) {
        return Problem.CONNECTION_FAILURE.exception(
            "PostgreSQL sent over %d MB at once, which is more than the Hindsight server holds, so the connection was cut. Send a large query as a statement of its own, or give the server more heap."
                .formatted(LIMIT >> 20),
            error);
      }
    }
    return error;
  }

  @Override
  public Socket createSocket() {
    return new Bounded();
  }

  @Override
  public Socket createSocket(String host, int port) throws IOException {
    throw unconnectedOnly();
  }

  @Override
  public Socket createSocket(InetAddress host, int port) throws IOException {
    throw unconnectedOnly();
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort)
      throws IOException {
    throw unconnectedOnly();
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort)
      throws IOException {
    throw unconnectedOnly();
  }

  private static IOException unconnectedOnly() {
    return new IOException("pgjdbc is expected to connect its sockets itself");
  }

  private static final class Bounded extends Socket {
    private final AtomicLong sinceLastWrite = new AtomicLong();

    @Override
    public InputStream getInputStream() throws IOException {
      return new FilterInputStream(super.getInputStream()) {
        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
          int count = in.read(bytes, offset, length);
          if (sinceLastWrite.addAndGet(count) > LIMIT) {
            throw new TooMuch();
          }
          return count;
        }
      };
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
      return new FilterOutputStream(super.getOutputStream()) {
        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
          sinceLastWrite.set(0);
          out.write(bytes, offset, length);
        }
      };
    }
  }
}
