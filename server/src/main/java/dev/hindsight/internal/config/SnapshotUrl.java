package dev.hindsight.internal.config;

import static java.util.Objects.requireNonNull;

import dev.hindsight.jdbc.Driver;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * The login for scheduled snapshots. It may hold a password, so it prints without its properties.
 */
public final class SnapshotUrl {
  private final String url;

  private SnapshotUrl(String url) {
    this.url = url;
  }

  static final class Converter implements ITypeConverter<SnapshotUrl> {
    @Override
    public SnapshotUrl convert(String text) {
      if (!text.matches("jdbc:hindsight:(postgresql:)?//[^@?\\s]+(\\?.*)?")) {
        throw new TypeConversionException(
            "expected jdbc:hindsight:postgresql://host:5432/db?user=ROLE&password=..., or a jdbc:hindsight:// URL");
      }
      return new SnapshotUrl(text);
    }
  }

  public Connection connect() throws SQLException {
    return requireNonNull(new Driver().connect(url, new Properties()));
  }

  /** Takes the URL out of a message, since pgjdbc quotes one that it cannot parse. */
  public String hideIn(String message) {
    int query = url.indexOf('?');
    return query < 0 ? message : message.replace(url.substring(query), "");
  }

  @Override
  public String toString() {
    return hideIn(url);
  }
}
