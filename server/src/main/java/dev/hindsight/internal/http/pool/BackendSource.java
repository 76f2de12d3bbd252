package dev.hindsight.internal.http.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.activity.Activity;
import dev.hindsight.internal.config.Upstream;
import dev.hindsight.internal.inprocess.ServerAccess;
import dev.hindsight.internal.pooler.PoolMode;
import dev.hindsight.jdbc.Driver;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Opens backends for one login, through the in-process driver, which does all the recording. The
 * superclass supplies only DataSource's other methods.
 */
final class BackendSource extends PGSimpleDataSource {
  private static final long serialVersionUID = 1L;

  private final String url;
  private final transient Activity activity;
  private final Properties properties = new Properties();

  BackendSource(Upstream upstream, Credentials login, Activity activity) {
    this.activity = activity;
    url =
        "jdbc:hindsight:postgresql://%s:%d/%s"
            .formatted(
                upstream.host(), upstream.port(), URLEncoder.encode(login.database(), UTF_8));
    login.properties().forEach((property, value) -> properties.setProperty(property.key(), value));
    properties.putAll(upstream.tls());
    properties.setProperty(PoolMode.PROPERTY, upstream.poolMode().toString());
    // No client may log in by a certificate of the account that runs the server.
    properties.setProperty("sslcert", "");
    properties.setProperty("sslkey", "");
    // Cells are passed on as PostgreSQL's text.
    properties.setProperty("binaryTransfer", "false");
    properties.setProperty("socketFactory", BoundedSockets.class.getName());
    properties.setProperty("connectTimeout", "5");
    properties.setProperty("loginTimeout", "10");
    properties.setProperty("tcpKeepAlive", "true");
  }

  @Override
  public Connection getConnection() throws SQLException {
    Connection connection = requireNonNull(new Driver().connect(url, properties));
    connection.unwrap(ServerAccess.class).reportTo(activity);
    return connection;
  }
}
