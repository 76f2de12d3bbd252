package dev.hindsight.internal.config;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.jdbc.Driver;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A login of the server's own. It may hold a password, so it prints without its properties. */
public final class LoginUrl {
  private final String url;

  private LoginUrl(String url) {
    this.url = url;
  }

  /** For the embedded PostgreSQL, which asks for no password. */
  public static LoginUrl ofEmbedded(int port) {
    return new LoginUrl(
        "jdbc:hindsight:postgresql://127.0.0.1:" + port + "/postgres?user=postgres");
  }

  static final class Converter implements ITypeConverter<LoginUrl> {
    @Override
    public LoginUrl convert(String text) {
      if (!text.matches("jdbc:hindsight:(postgresql:)?//[^@?\\s]+(\\?.*)?")) {
        throw new TypeConversionException(
            "expected jdbc:hindsight:postgresql://host:5432/db?user=ROLE&password=..., or a jdbc:hindsight:// URL");
      }
      return new LoginUrl(text);
    }
  }

  public Connection connect() throws SQLException {
    return requireNonNull(new Driver().connect(url, new Properties()));
  }

  /** A message about this login, as one harmless line. */
  public String forLog(@Nullable String message) {
    return HindsightException.printable(hideIn(String.valueOf(message)).replaceAll("\\n\\s*", " "));
  }

  /** Takes the URL out of a message, since pgjdbc quotes one that it cannot parse. */
  private String hideIn(String message) {
    int query = url.indexOf('?');
    return query < 0 ? message : message.replace(url.substring(query), "");
  }

  @Override
  public String toString() {
    return hideIn(url);
  }
}
