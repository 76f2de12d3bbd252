package dev.hindsight.internal.pgjdbc;

import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import org.postgresql.jdbc.PgConnection;

/** Opens {@code jdbc:hindsight:postgresql:} connections. */
public final class InProcessDriver {
  private static final String PREFIX = "jdbc:hindsight:postgresql:";
  private static final org.postgresql.Driver PGJDBC = new org.postgresql.Driver();

  private InProcessDriver() {}

  public static boolean accepts(String url) {
    return url.startsWith(PREFIX);
  }

  public static Connection connect(String url, Properties properties) throws SQLException {
    Connection connection = PGJDBC.connect(pgjdbcUrl(url), properties);
    if (connection == null) {
      throw new SQLException("The URL is not of the form " + PREFIX + "//host:port/db", "08001");
    }
    return new ConnectionFront((PgConnection) connection, url).as(Connection.class);
  }

  public static DriverPropertyInfo[] properties(String url, Properties properties) {
    return PGJDBC.getPropertyInfo(accepts(url) ? pgjdbcUrl(url) : url, properties);
  }

  private static String pgjdbcUrl(String url) {
    return "jdbc:postgresql:" + url.substring(PREFIX.length());
  }
}
