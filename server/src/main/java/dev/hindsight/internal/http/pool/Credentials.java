package dev.hindsight.internal.http.pool;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.ClientProperty;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What a client logs in with.
 *
 * @param timeZone the client's, since PostgreSQL reads and prints times in the connection's zone
 */
public record Credentials(
    String database, String timeZone, Map<ClientProperty, String> properties) {
  /** Set on a backend as it is lent, so clients that differ only in these share a pool. */
  private static final Set<ClientProperty> PER_CLIENT =
      Set.of(
          ClientProperty.APPLICATION_NAME, ClientProperty.READ_ONLY, ClientProperty.SERVER_CURSORS);

  private static final Pattern STRICT_OPTION =
      Pattern.compile(" *(-c *|--)hindsight\\.strict=\\w+ *");

  /** Checks the properties against the allow-list. With no database, the user's name is taken. */
  public static Credentials of(String database, String timeZone, Map<String, String> given)
      throws SQLException {
    Map<ClientProperty, String> properties = new EnumMap<>(ClientProperty.class);
    for (Map.Entry<String, String> property : given.entrySet()) {
      properties.put(ClientProperty.named(property.getKey()), property.getValue());
    }
    String user = properties.getOrDefault(ClientProperty.USER, "");
    if (user.isEmpty()) {
      throw Problem.LOGIN_REFUSED.exception(
          "No user was given. Set the property user to a PostgreSQL role.");
    }
    // A NUL would end its field of the startup message, and let the rest pass for other fields.
    if ((database + String.join("", properties.values())).indexOf('\0') >= 0) {
      throw Problem.CONNECTION_REJECTED.exception(
          "The database and the properties cannot hold a NUL character.");
    }
    String options = properties.get(ClientProperty.OPTIONS);
    if (options != null && !STRICT_OPTION.matcher(options).matches()) {
      throw Problem.CONNECTION_REJECTED.exception(
          "The Hindsight server does not take the property \"options\", other than as -c hindsight.strict=on. Use asOf for the past, and SET for other settings.");
    }
    // With none, pgjdbc would look for one in the .pgpass of the account that runs the server.
    properties.putIfAbsent(ClientProperty.PASSWORD, "");
    return new Credentials(database.isEmpty() ? user : database, timeZone, properties);
  }

  public String user() {
    return get(ClientProperty.USER, "");
  }

  String get(ClientProperty property, String otherwise) {
    return properties.getOrDefault(property, otherwise);
  }

  /**
   * The part that a backend is opened with. It includes the password, so a client with another
   * password never gets the same pool.
   */
  Credentials pooled() {
    Map<ClientProperty, String> shared = new EnumMap<>(properties);
    shared.keySet().removeAll(PER_CLIENT);
    return new Credentials(database, "", shared);
  }

  /** Leaves out the password. */
  @Override
  public String toString() {
    return HindsightException.printable("user \"" + user() + "\", database \"" + database + "\"");
  }
}
