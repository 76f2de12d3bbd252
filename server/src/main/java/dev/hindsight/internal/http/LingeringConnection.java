package dev.hindsight.internal.http;

import java.io.IOException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConnection;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.util.IO;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP connection whose thread, having answered, can wait a moment for the next request. Jetty
 * would hand the socket back to its selector, and wake another thread for every request.
 */
final class LingeringConnection extends HttpConnection {
  /** A client that pauses for longer loses little by a change of threads. */
  private static final int LINGER_MILLIS = 10;

  /** Replaces a connector's factory, and keeps its configuration. */
  static final class Factory extends HttpConnectionFactory {
    Factory(HttpConnectionFactory original) {
      super(original.getHttpConfiguration(), original.getHttpCompliance());
    }

    @Override
    public Connection newConnection(Connector connector, EndPoint endPoint) {
      return configure(new LingeringConnection(this, connector, endPoint), connector, endPoint);
    }
  }

  private volatile @Nullable Selector readable;

  /**
   * The thread that has postponed {@link #fillInterested}. An earlier one may still be on its way
   * out of {@link #onFillable}.
   */
  private final AtomicReference<@Nullable Thread> lingerer = new AtomicReference<>();

  private LingeringConnection(Factory factory, Connector connector, EndPoint endPoint) {
    super(
        factory.getHttpConfiguration(),
        connector,
        endPoint,
        factory.getHttpCompliance(),
        factory.isRecordHttpComplianceViolations());
  }

  /** Only for a client that has logged in: the pool has a thread for each of those. */
  void startLingering() {
    try {
      Selector selector = Selector.open();
      readable = selector;
      channelOf(getEndPoint()).register(selector, SelectionKey.OP_READ);
    } catch (IOException | ClosedSelectorException e) {
      // The socket has closed, or there is no file descriptor to spare.
      stopLingering();
    }
  }

  @Override
  public void onFillable() {
    do {
      super.onFillable();
    } while (lingerer.compareAndSet(Thread.currentThread(), null) && linger());
  }

  /** Jetty's last call in {@link #onFillable}, when it has run out of bytes. */
  @Override
  public void fillInterested() {
    if (readable != null && equals(getCurrentConnection())) {
      lingerer.set(Thread.currentThread());
    } else {
      super.fillInterested();
    }
  }

  @Override
  public void onClose() {
    stopLingering();
    super.onClose();
  }

  /** Gives whether bytes have come. If none have, the socket goes back to Jetty's selector. */
  private boolean linger() {
    Selector selector = readable;
    try {
      if (selector != null && selector.select(key -> {}, LINGER_MILLIS) > 0) {
        return true;
      }
    } catch (IOException | ClosedSelectorException e) {
      // Jetty finds out for itself what has become of the socket.
    }
    super.fillInterested();
    return false;
  }

  /** A socket keeps its file descriptor for as long as a selector knows of it. */
  private void stopLingering() {
    Selector selector = readable;
    readable = null;
    IO.close(selector);
  }

  /** With TLS, one end point wraps another. */
  private static SelectableChannel channelOf(EndPoint endPoint) {
    Object transport = endPoint.getTransport();
    return transport instanceof EndPoint inner ? channelOf(inner) : (SelectableChannel) transport;
  }
}
