package dev.hindsight.internal.thin.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.error.Problem;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A {@code jdbc:hindsight://} URL with its properties, where the URL's own win as in pgjdbc.
 *
 * @param forwarded the properties that are for the server
 */
public record ThinUrl(
    String host,
    int port,
    String database,
    Map<String, String> local,
    Map<String, String> forwarded) {
  public static final String PREFIX = "jdbc:hindsight://";
  private static final int DEFAULT_PORT = 8765;

  private static final Pattern FORM =
      Pattern.compile("(\\[[0-9A-Fa-f:.]+]|[\\w.-]+)(?::(\\d{1,5}))?(?:/([^?/]*))?(?:\\?(.*))?");

  /** The properties that the driver reads itself, and what each means. */
  public static final Map<String, String> LOCAL_PROPERTIES =
      Map.of(
          "ssl", "true: use TLS, and verify the server's certificate and name.",
          "sslrootcert", "A PEM file of certificates to trust instead of the JVM's. Turns on TLS.",
          "connectTimeout", "Seconds to wait for the socket. Default 10.",
          "loginTimeout", "Seconds to wait for the login. Default 60.",
          "socketTimeout", "Seconds to wait for any reply. Default 0, which is for ever.",
          "defaultRowFetchSize", "As in pgjdbc.");

  public static ThinUrl parse(String url, Properties given) throws SQLException {
    Matcher parts = FORM.matcher(url.substring(PREFIX.length()));
    if (!parts.matches()) {
      throw malformed();
    }
    int port = parts.group(2) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(2));
    if (port < 1 || port > 65_535) {
      throw malformed();
    }
    Map<String, String> all = new HashMap<>();
    given.stringPropertyNames().forEach(name -> all.put(name, given.getProperty(name)));
    // stringPropertyNames leaves out a Boolean, and ssl=true must never be dropped.
    given.forEach((name, value) -> all.put(name.toString(), value.toString()));
    for (String pair : requireNonNullElse(parts.group(4), "").split("&", -1)) {
      String[] sides = pair.split("=", 2);
      if (!pair.isEmpty()) {
        all.put(sides[0], sides.length == 1 ? "" : decode(sides[1]));
      }
    }
    if (all.containsKey("sslmode")) {
      throw Problem.CANNOT_CONNECT.exception(
          "The thin driver has no sslmode. Use ssl=true for TLS.");
    }
    Map<String, String> local = new HashMap<>(all);
    local.keySet().retainAll(LOCAL_PROPERTIES.keySet());
    all.keySet().removeAll(LOCAL_PROPERTIES.keySet());
    String database = decode(requireNonNullElse(parts.group(3), ""));
    return new ThinUrl(parts.group(1), port, database, local, all);
  }

  public int number(String name, int otherwise) throws SQLException {
    String value = local.get(name);
    if (value == null) {
      return otherwise;
    }
    if (!value.matches("\\d{1,6}")) {
      throw Problem.CANNOT_CONNECT.exception(
          "The property " + name + " must be a number from 0 to 999999.");
    }
    return Integer.parseInt(value);
  }

  boolean tls() throws SQLException {
    String ssl = local.getOrDefault("ssl", Boolean.toString(local.containsKey("sslrootcert")));
    return switch (ssl.toLowerCase(Locale.ROOT)) {
      case "", "true" -> true;
      case "false" -> false;
      default -> throw Problem.CANNOT_CONNECT.exception("The property ssl must be true or false.");
    };
  }

  String address() {
    return host + ":" + port;
  }

  /** Leaves out the properties, which hold the password. */
  @Override
  public String toString() {
    return PREFIX + address() + "/" + URLEncoder.encode(database, UTF_8);
  }

  private static String decode(String text) throws SQLException {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException e) {
      throw Problem.CANNOT_CONNECT.exception("The URL has a stray %. Write it as %25.");
    }
  }

  private static SQLException malformed() {
    return Problem.CANNOT_CONNECT.exception(
        "The URL is not of the form " + PREFIX + "host:port/database?name=value");
  }
}
