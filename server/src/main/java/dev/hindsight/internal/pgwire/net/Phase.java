package dev.hindsight.internal.pgwire.net;

import io.netty.buffer.ByteBuf;

/** What a {@link SocketPair} does with its sockets for a time. It runs on the event loop. */
interface Phase {
  /** Must consume the bytes or copy them. */
  void fromClient(ByteBuf bytes);

  void fromServer(ByteBuf bytes);

  void clientClosed();

  void serverClosed();

  /** Either socket has filled up or drained. */
  void writabilityChanged();

  /** The server is stopping, so the connection is to end once that loses nothing. */
  void drain();

  /** The connection is ending. Gives whether the client can be sent one more message. */
  boolean stop();
}
