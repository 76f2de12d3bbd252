package dev.hindsight.internal.pgwire.net;

import dev.hindsight.internal.activity.Activity;
import dev.hindsight.internal.config.ServerSettings;
import dev.hindsight.internal.config.StartupException;
import dev.hindsight.internal.config.Upstream;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.net.ssl.SSLContext;

/** The port on which any PostgreSQL client can connect. Closing it drains it. Thread-safe. */
public final class Listener implements AutoCloseable {
  /** How long cancel requests and last errors get, once the drain has timed out. */
  private static final int STOP_MILLIS = 2000;

  private final ServerSettings settings;
  private final EventLoopGroup loops;

  /**
   * A client has at most one. A smaller pool would let those that wait on a lock starve its holder.
   */
  private final ExecutorService workers =
      Executors.newCachedThreadPool(new DefaultThreadFactory("hindsight-pg-worker", true));

  private final ListenerContext port;
  private final Channel channel;
  private boolean draining;
  private long drainDeadline;

  public Listener(
      ServerSettings settings,
      Optional<SSLContext> tls,
      Upstream upstream,
      Function<String, Activity> activities)
      throws StartupException {
    this.settings = settings;
    boolean epoll = Epoll.isAvailable();
    Dialer dialer =
        new Dialer(upstream, epoll ? EpollSocketChannel.class : NioSocketChannel.class, workers);
    port = new ListenerContext(settings, tls, dialer, workers, activities);
    loops =
        new MultiThreadIoEventLoopGroup(
            Math.max(1, Runtime.getRuntime().availableProcessors() / 2),
            new DefaultThreadFactory("hindsight-pg", true),
            epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel client) {
                    SocketPair.accept(port, client);
                  }
                })
            .bind(settings.bind(), settings.pgPort())
            .awaitUninterruptibly();
    channel = bound.channel();
    if (!bound.isSuccess()) {
      stopThreads();
      throw new StartupException(
          "Cannot listen on %s:%d: %s. Stop what uses that port, or choose another --pg-port or --bind."
              .formatted(
                  settings.bind().getHostAddress(), settings.pgPort(), bound.cause().getMessage()),
          bound.cause());
    }
  }

  public int port() {
    return ((InetSocketAddress) channel.localAddress()).getPort();
  }

  /** The clients that are logged in or logging in. */
  public int connections() {
    return port.count();
  }

  /** Refuses logins and ends idle connections. The port stays open, for cancel requests. */
  public synchronized void startDraining() {
    if (!draining) {
      draining = true;
      drainDeadline = System.nanoTime() + settings.drainTimeout().toNanos();
      port.close().forEach(SocketPair::drain);
    }
  }

  @Override
  public synchronized void close() {
    startDraining();
    try {
      port.awaitEmpty(drainDeadline);
      port.close().forEach(SocketPair::abort);
      port.awaitEmpty(System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(STOP_MILLIS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      channel.close().awaitUninterruptibly();
      stopThreads();
    }
  }

  private void stopThreads() {
    loops.shutdownGracefully(0, STOP_MILLIS, TimeUnit.MILLISECONDS).awaitUninterruptibly();
    workers.shutdown();
  }
}
