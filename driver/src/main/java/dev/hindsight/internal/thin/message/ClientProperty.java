package dev.hindsight.internal.thin.message;

import dev.hindsight.internal.error.Problem;
import java.sql.SQLException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The properties that a client may pass to its backend. None names a class, a file or a host. */
public enum ClientProperty {
  USER("user", "The PostgreSQL role."),
  PASSWORD("password", "The role's password."),
  AS_OF("asOf", "Reads every tracked table as it was at this time."),
  OPTIONS("options", "Only -c hindsight.strict=on, or off."),
  APPLICATION_NAME("ApplicationName"),
  CURRENT_SCHEMA("currentSchema"),
  READ_ONLY("readOnly"),
  READ_ONLY_MODE("readOnlyMode"),
  STRING_TYPE("stringtype"),
  AUTOSAVE("autosave"),
  PREPARE_THRESHOLD("prepareThreshold"),
  PREFER_QUERY_MODE("preferQueryMode"),
  REWRITE_BATCHED_INSERTS("reWriteBatchedInserts"),
  ESCAPE_SYNTAX_CALL_MODE("escapeSyntaxCallMode"),
  ASSUME_MIN_SERVER_VERSION("assumeMinServerVersion"),
  SERVER_CURSORS(
      "serverCursors",
      "false: the server reads each result at once, which lets PostgreSQL run it in parallel.");

  private final String key;
  private final String description;

  ClientProperty(String key) {
    this(key, "As in pgjdbc.");
  }

  ClientProperty(String key, String description) {
    this.key = key;
    this.description = description;
  }

  public String key() {
    return key;
  }

  public String description() {
    return description;
  }

  /** Refuses what is not on the list: ignoring a mistyped {@code asOf} would give wrong answers. */
  public static ClientProperty named(String key) throws SQLException {
    for (ClientProperty property : values()) {
      if (property.key.equals(key)) {
        return property;
      }
    }
    throw Problem.CONNECTION_REJECTED.exception(
        "The Hindsight server does not take the property \"%s\". Remove it, or use one of: %s."
            .formatted(
                key,
                Stream.of(values()).map(ClientProperty::key).collect(Collectors.joining(", "))));
  }
}
