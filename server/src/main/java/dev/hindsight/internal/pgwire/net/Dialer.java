package dev.hindsight.internal.pgwire.net;

import dev.hindsight.internal.config.StartupException;
import dev.hindsight.internal.config.Upstream;
import dev.hindsight.internal.pgwire.message.StartupPacket;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Opens sockets to PostgreSQL, with TLS as the upstream's sslmode asks. Thread-safe. */
// A write that fails closes its channel, and that is handled.
@SuppressWarnings("FutureReturnValueIgnored")
final class Dialer {
  private static final int PATIENCE_SECONDS = 10;

  private final Upstream upstream;
  private final Class<? extends SocketChannel> type;
  private final Executor workers;
  private final String host;
  private final String mode;
  private final @Nullable SslContext tls;

  Dialer(Upstream upstream, Class<? extends SocketChannel> type, Executor workers)
      throws StartupException {
    this.upstream = upstream;
    this.type = type;
    this.workers = workers;
    host = upstream.host().replaceAll("[\\[\\]]", "");
    mode = upstream.tls().getOrDefault("sslmode", "prefer");
    tls = mode.equals("disable") ? null : context();
  }

  Upstream upstream() {
    return upstream;
  }

  /** Gives a channel on the loop that is ready for a first packet. */
  Future<Channel> dial(EventLoop loop) {
    Promise<Channel> dialled = loop.newPromise();
    // Looking a name up can block.
    workers.execute(() -> connect(loop, new InetSocketAddress(host, upstream.port()), dialled));
    return dialled;
  }

  /** PostgreSQL closes the socket once it has acted on the request, and clients wait for that. */
  void send(EventLoop loop, StartupPacket.Cancel cancel, Runnable done) {
    Future<Channel> dialled = dial(loop);
    dialled.addListener(
        unused -> {
          if (!dialled.isSuccess()) {
            done.run();
            return;
          }
          Channel channel = dialled.getNow();
          Future<?> limit =
              loop.schedule(() -> channel.close(), PATIENCE_SECONDS, TimeUnit.SECONDS);
          channel.pipeline().addLast(new Closing());
          channel.closeFuture().addListener(closed -> limit.cancel(false));
          channel.closeFuture().addListener(closed -> done.run());
          channel.writeAndFlush(cancel.packet());
        });
  }

  private void connect(EventLoop loop, InetSocketAddress address, Promise<Channel> dialled) {
    if (address.isUnresolved()) {
      dialled.tryFailure(new IOException("its host is not known"));
      return;
    }
    ChannelFuture connected =
        new Bootstrap()
            .group(loop)
            .channel(type)
            .option(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
            .option(ChannelOption.TCP_NODELAY, true)
            .option(ChannelOption.SO_KEEPALIVE, true)
            .handler(new Negotiation(dialled))
            .connect(address);
    Future<?> limit =
        loop.schedule(
            () -> dialled.tryFailure(new IOException("it does not answer")),
            PATIENCE_SECONDS,
            TimeUnit.SECONDS);
    connected.addListener(
        unused -> {
          if (!connected.isSuccess()) {
            dialled.tryFailure(connected.cause());
          }
        });
    dialled.addListener(
        unused -> {
          limit.cancel(false);
          if (!dialled.isSuccess()) {
            connected.channel().close();
          }
        });
  }

  private SslContext context() throws StartupException {
    SslContextBuilder builder =
        SslContextBuilder.forClient()
            .endpointIdentificationAlgorithm(mode.equals("verify-full") ? "HTTPS" : null);
    String roots =
        upstream
            .tls()
            .getOrDefault("sslrootcert", System.getProperty("user.home") + "/.postgresql/root.crt");
    try {
      return mode.startsWith("verify")
          ? builder.trustManager(Path.of(roots).toFile()).build()
          : builder.trustManager(InsecureTrustManagerFactory.INSTANCE).build();
    } catch (SSLException | IllegalArgumentException e) {
      throw new StartupException(
          "The upstream's sslmode=%s needs certificates in %s. Name a PEM file with sslrootcert."
              .formatted(mode, roots),
          e);
    }
  }

  /** Ends a socket on which nothing more is expected. */
  private static final class Closing extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      context.close();
    }
  }

  /** Asks for TLS, and leaves the pipeline once that is decided. */
  private final class Negotiation extends ChannelInboundHandlerAdapter {
    private final Promise<Channel> dialled;

    Negotiation(Promise<Channel> dialled) {
      this.dialled = dialled;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      if (tls == null) {
        succeed(context);
      } else {
        context.writeAndFlush(Unpooled.copyInt(8, StartupPacket.SSL_CODE));
      }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      ByteBuf bytes = (ByteBuf) message;
      // Bytes behind the answer would pass for having come through TLS.
      int answer = bytes.readableBytes() == 1 ? bytes.readByte() : 0;
      bytes.release();
      if (context.pipeline().get(SslHandler.class) != null) {
        dialled.tryFailure(new IOException("it speaks out of turn"));
      } else if (answer == 'S' && tls != null) {
        SslHandler handler = tls.newHandler(context.alloc(), host, upstream.port());
        context.pipeline().addFirst(handler);
        handler
            .handshakeFuture()
            .addListener(
                shaken -> {
                  if (shaken.isSuccess()) {
                    succeed(context);
                  } else {
                    dialled.tryFailure(shaken.cause());
                  }
                });
      } else if (answer == 'N' && (mode.equals("prefer") || mode.equals("allow"))) {
        succeed(context);
      } else {
        dialled.tryFailure(
            new IOException(
                answer == 'N'
                    ? "it offers no TLS, which sslmode=" + mode + " needs"
                    : "it does not answer as PostgreSQL does"));
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      dialled.tryFailure(new IOException("it closed the connection"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      dialled.tryFailure(cause);
    }

    private void succeed(ChannelHandlerContext context) {
      context.pipeline().remove(this);
      dialled.trySuccess(context.channel());
    }
  }
}
