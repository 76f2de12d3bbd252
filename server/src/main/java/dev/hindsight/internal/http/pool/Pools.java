package dev.hindsight.internal.http.pool;

import dev.hindsight.internal.activity.Activity;
import dev.hindsight.internal.config.ServerSettings;
import dev.hindsight.internal.config.Upstream;
import dev.hindsight.internal.error.Problem;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A bounded set of pools, one for each login that PostgreSQL has accepted. Thread-safe. */
public final class Pools implements AutoCloseable {
  private final Upstream upstream;
  private final ServerSettings settings;
  private final Function<String, Activity> activities;
  private final Map<Credentials, Pool> pools = new HashMap<>();

  public record Usage(int pools, int active, int idle) {}

  /** The function is given a database's name. */
  public Pools(Upstream upstream, ServerSettings settings, Function<String, Activity> activities) {
    this.activities = activities;
    this.upstream = upstream;
    this.settings = settings;
  }

  /** Lends a backend until it is released. */
  public PooledBackend lend(Credentials login) throws SQLException {
    Credentials key = login.pooled();
    Pool known = join(key);
    Pool pool = known == null ? create(key) : known;
    try {
      if (known != null) {
        pool.checkLogin();
      }
      return borrow(pool, login);
    } catch (SQLException | RuntimeException e) {
      leave(pool);
      throw e;
    }
  }

  /** Closes the pools that have gone unused for too long. */
  public void retireIdle() {
    long limit = System.nanoTime() - settings.poolIdleTimeout().toNanos();
    remove(pool -> pool.users == 0 && pool.unusedSince - limit < 0).forEach(Pool::close);
  }

  public synchronized Usage usage() {
    return new Usage(
        pools.size(),
        pools.values().stream().mapToInt(Pool::active).sum(),
        pools.values().stream().mapToInt(Pool::idle).sum());
  }

  /** Whether PostgreSQL's port takes a connection. The server has no login of its own to try. */
  public boolean upstreamListens() {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(upstream.host(), upstream.port()), 1000);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  @Override
  public void close() {
    remove(pool -> true).forEach(Pool::close);
  }

  private PooledBackend borrow(Pool pool, Credentials login) throws SQLException {
    // HikariCP does not test a backend that was in use a moment ago, so each idle one may be dead.
    for (int attempt = 0; ; attempt++) {
      PooledBackend backend = new PooledBackend(pool, login, () -> leave(pool));
      try {
        backend.prepare();
        return backend;
      } catch (SQLException e) {
        boolean dead = backend.isClosed();
        backend.evict();
        if (!dead || attempt == settings.poolSize()) {
          throw e;
        }
        pool.checkLogin();
      }
    }
  }

  /** A login is tried before it gets a pool, so that wrong passwords push no pool out. */
  private Pool create(Credentials key) throws SQLException {
    BackendSource source = new BackendSource(upstream, key, activities.apply(key.database()));
    long acceptedAt = Pool.tryLogin(source);
    List<Pool> displaced;
    Pool pool;
    synchronized (this) {
      Pool raced = join(key);
      if (raced != null) {
        return raced;
      }
      displaced = pools.size() < settings.maxPools() ? List.of() : remove(longestUnused()::equals);
      pool = new Pool(source, settings, acceptedAt);
      pool.users = 1;
      pools.put(key, pool);
    }
    displaced.forEach(Pool::close);
    return pool;
  }

  private Pool longestUnused() throws SQLException {
    return pools.values().stream()
        .filter(pool -> pool.users == 0)
        .min(Comparator.comparingLong(pool -> pool.unusedSince))
        .orElseThrow(
            () ->
                Problem.TOO_MANY_CONNECTIONS.exception(
                    "All %d pools are in use by other logins. Try again, or raise the server's --max-pools."
                        .formatted(pools.size())));
  }

  private synchronized @Nullable Pool join(Credentials key) {
    Pool pool = pools.get(key);
    if (pool != null) {
      pool.users++;
    }
    return pool;
  }

  private synchronized void leave(Pool pool) {
    pool.users--;
    pool.unusedSince = System.nanoTime();
  }

  private synchronized List<Pool> remove(Predicate<Pool> which) {
    List<Pool> removed = pools.values().stream().filter(which).toList();
    pools.values().removeAll(removed);
    return removed;
  }
}
