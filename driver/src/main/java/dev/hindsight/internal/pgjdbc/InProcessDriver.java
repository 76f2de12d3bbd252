package dev.hindsight.internal.pgjdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ObjectArrays;
import dev.hindsight.internal.catalog.Overview;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.session.SessionSettings;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import org.postgresql.jdbc.PgConnection;

/** Opens {@code jdbc:hindsight:postgresql:} connections. */
public final class InProcessDriver {
  private static final String PREFIX = "jdbc:hindsight:postgresql:";
  private static final String AS_OF = "asOf";
  private static final org.postgresql.Driver PGJDBC = new org.postgresql.Driver();

  private InProcessDriver() {}

  public static boolean accepts(String url) {
    return url.startsWith(PREFIX);
  }

  public static Connection connect(String url, Properties properties) throws SQLException {
    Properties all = org.postgresql.Driver.parseURL(pgjdbcUrl(url), properties);
    Optional<String> asOf = all == null ? Optional.empty() : asOf(all);
    Connection connection =
        PGJDBC.connect(
            pgjdbcUrl(url)
                + (all == null || asOf.isEmpty() ? "" : startupOption(url, all, asOf.get())),
            properties);
    if (connection == null) {
      throw new SQLException("The URL is not of the form " + PREFIX + "//host:port/db", "08001");
    }
    ConnectionFront front = new ConnectionFront((PgConnection) connection, url);
    try {
      if (asOf.isPresent()) {
        SessionSettings.requireTime(front.link().backend().aside(), asOf.get());
      }
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
    return front.as(Connection.class);
  }

  public static DriverPropertyInfo[] properties(String url, Properties properties) {
    DriverPropertyInfo asOf = new DriverPropertyInfo(AS_OF, properties.getProperty(AS_OF));
    asOf.description = "Reads every tracked table as it was at this time.";
    return ObjectArrays.concat(
        PGJDBC.getPropertyInfo(accepts(url) ? pgjdbcUrl(url) : url, properties), asOf);
  }

  /**
   * pgjdbc ignores a property that it does not know, which here would pass the present off as the
   * past.
   */
  private static Optional<String> asOf(Properties all) throws SQLException {
    for (String name : all.stringPropertyNames()) {
      if (!name.equals(AS_OF) && name.matches("(?i)(hindsight\\.)?as[_-]?of")) {
        throw Problem.INVALID_OPTION.because("there is no property " + name, "Write asOf.");
      }
    }
    return Optional.ofNullable(all.getProperty(AS_OF));
  }

  /** Given at start-up, it is also the value that RESET goes back to. A URL's last entry wins. */
  private static String startupOption(String url, Properties all, String asOf) {
    String options =
        all.getProperty("options", "")
            + " -c "
            + Overview.AS_OF
            + "="
            + asOf.replaceAll("[\\s\\\\]", "\\\\$0");
    return (url.contains("?") ? "&" : "?") + "options=" + URLEncoder.encode(options, UTF_8);
  }

  private static String pgjdbcUrl(String url) {
    return "jdbc:postgresql:" + url.substring(PREFIX.length());
  }
}
