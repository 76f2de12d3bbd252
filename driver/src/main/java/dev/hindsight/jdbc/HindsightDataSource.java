package dev.hindsight.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.error.Problem;
import java.io.PrintWriter;
import java.io.Serializable;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A data source for either of {@link Driver}'s URLs. It opens a new connection each time, so give
 * it to a pool.
 *
 * <p>Set either {@code url}, or {@code serverName}, {@code portNumber} and {@code databaseName},
 * which name PostgreSQL itself for the in-process driver. A property that is set here replaces the
 * URL's parameter of the same name. Once it is configured, any thread may use it.
 */
public final class HindsightDataSource implements DataSource, Serializable {
  private static final long serialVersionUID = 1L;
  private static final Driver DRIVER = new Driver();

  private final Properties properties = new Properties();
  private @Nullable String url;
  private @Nullable String serverName;
  private int portNumber;
  private @Nullable String databaseName;
  private int loginTimeout;
  private transient @Nullable PrintWriter logWriter;

  /** Creates a data source that has no address yet. */
  public HindsightDataSource() {}

  @Override
  public Connection getConnection() throws SQLException {
    return getConnection(getUser(), getPassword());
  }

  @Override
  public Connection getConnection(@Nullable String user, @Nullable String password)
      throws SQLException {
    Properties login = new Properties();
    login.putAll(properties);
    put(login, "user", user);
    put(login, "password", password);
    String address = withoutParameters(address(), login);
    if (loginTimeout > 0) {
      login.putIfAbsent("loginTimeout", Integer.toString(loginTimeout));
    }
    return requireNonNull(DRIVER.connect(address, login));
  }

  public @Nullable String getUrl() {
    return url;
  }

  public void setUrl(@Nullable String url) {
    this.url = url;
  }

  /** The same as {@link #setUrl}, as some application servers spell it. */
  public void setURL(@Nullable String url) {
    setUrl(url);
  }

  public @Nullable String getServerName() {
    return serverName;
  }

  /** PostgreSQL's host. The default is {@code localhost}. */
  public void setServerName(@Nullable String serverName) {
    this.serverName = serverName;
  }

  public int getPortNumber() {
    return portNumber;
  }

  /** PostgreSQL's port. Zero stands for 5432. */
  public void setPortNumber(int portNumber) {
    this.portNumber = portNumber;
  }

  public @Nullable String getDatabaseName() {
    return databaseName;
  }

  public void setDatabaseName(@Nullable String databaseName) {
    this.databaseName = databaseName;
  }

  public @Nullable String getUser() {
    return getProperty("user");
  }

  public void setUser(@Nullable String user) {
    setProperty("user", user);
  }

  public @Nullable String getPassword() {
    return getProperty("password");
  }

  public void setPassword(@Nullable String password) {
    setProperty("password", password);
  }

  public @Nullable String getApplicationName() {
    return getProperty("ApplicationName");
  }

  public void setApplicationName(@Nullable String applicationName) {
    setProperty("ApplicationName", applicationName);
  }

  public @Nullable String getAsOf() {
    return getProperty("asOf");
  }

  /** Makes each connection read every tracked table as it was at this time. */
  public void setAsOf(@Nullable String asOf) {
    setProperty("asOf", asOf);
  }

  public @Nullable String getProperty(String name) {
    return properties.getProperty(name);
  }

  /** Sets any of the driver's properties. Null removes it. */
  public void setProperty(String name, @Nullable String value) {
    put(properties, name, value);
  }

  @Override
  public int getLoginTimeout() {
    return loginTimeout;
  }

  /** Pools call this unasked, so it yields to a {@code loginTimeout} in the URL. */
  @Override
  public void setLoginTimeout(int seconds) {
    loginTimeout = seconds;
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  /** Nothing is written to it. */
  @Override
  public void setLogWriter(@Nullable PrintWriter logWriter) {
    this.logWriter = logWriter;
  }

  @Override
  public Logger getParentLogger() {
    return DRIVER.getParentLogger();
  }

  @Override
  public boolean isWrapperFor(Class<?> type) {
    return type.isInstance(this);
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    if (!isWrapperFor(type)) {
      throw Problem.NOT_SUPPORTED.exception("The data source is no " + type.getName() + ".");
    }
    return type.cast(this);
  }

  private String address() throws SQLException {
    boolean inParts = serverName != null || portNumber != 0 || databaseName != null;
    if (inParts == (url != null)) {
      throw Problem.CANNOT_CONNECT.exception(
          "Give the data source either a url, or a serverName, portNumber and databaseName.");
    }
    if (url == null) {
      String host = requireNonNullElse(serverName, "localhost");
      return "jdbc:hindsight:postgresql://%s:%s/%s"
          .formatted(
              host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host,
              portNumber == 0 ? 5432 : portNumber,
              URLEncoder.encode(requireNonNullElse(databaseName, ""), UTF_8));
    }
    if (!DRIVER.acceptsURL(url)) {
      throw Problem.CANNOT_CONNECT.exception(
          "The data source's url must start with jdbc:hindsight:postgresql: or jdbc:hindsight://.");
    }
    return url;
  }

  /** Both drivers prefer the URL's value, which would ignore the user that a caller asks for. */
  private static String withoutParameters(String url, Properties replaced) {
    String[] parts = url.split("\\?", 2);
    String kept =
        Stream.of(parts.length == 1 ? new String[0] : parts[1].split("&", -1))
            .filter(parameter -> !replaced.containsKey(parameter.split("=", 2)[0]))
            .collect(joining("&"));
    return kept.isEmpty() ? parts[0] : parts[0] + "?" + kept;
  }

  private static void put(Properties properties, String name, @Nullable String value) {
    if (value == null) {
      properties.remove(name);
    } else {
      properties.setProperty(name, value);
    }
  }
}
