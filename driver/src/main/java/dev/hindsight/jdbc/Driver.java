package dev.hindsight.jdbc;

import dev.hindsight.internal.inprocess.InProcessDriver;
import dev.hindsight.internal.inprocess.PgjdbcVersion;
import dev.hindsight.internal.thin.ThinDriver;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Hindsight's JDBC driver. {@code jdbc:hindsight:postgresql://host:5432/db} connects straight to
 * PostgreSQL and takes all of pgjdbc's properties. {@code jdbc:hindsight://host:8765/db} connects
 * through a Hindsight server.
 *
 * <p>It registers itself with {@link DriverManager}, and is thread-safe.
 */
public final class Driver implements java.sql.Driver {
  static {
    try {
      DriverManager.registerDriver(new Driver());
    } catch (SQLException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  /** Creates the driver, for tools that load it by class name. */
  public Driver() {}

  @Override
  public @Nullable Connection connect(String url, @Nullable Properties info) throws SQLException {
    Properties properties = info == null ? new Properties() : info;
    if (!acceptsURL(url)) {
      return null;
    }
    PgjdbcVersion.require();
    return ThinDriver.accepts(url)
        ? ThinDriver.connect(url, properties)
        : InProcessDriver.connect(url, properties);
  }

  @Override
  public boolean acceptsURL(String url) {
    return ThinDriver.accepts(url) || InProcessDriver.accepts(url);
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, @Nullable Properties info) {
    Properties properties = info == null ? new Properties() : info;
    return ThinDriver.accepts(url)
        ? ThinDriver.properties(properties)
        : InProcessDriver.properties(url, properties);
  }

  @Override
  public int getMajorVersion() {
    return 0;
  }

  @Override
  public int getMinorVersion() {
    return 1;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getLogger("dev.hindsight");
  }
}
