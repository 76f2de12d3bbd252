package dev.hindsight.internal.dbt.importer;

import dev.hindsight.internal.client.SqlClient;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Quote;
import java.sql.SQLException;
import java.util.List;

/**
 * The time zone in which dbt wrote its times. dbt sets none and gets the database's, but pgjdbc
 * always sets the JVM's, so SHOW TimeZone would give the wrong answer.
 *
 * @param origin where the name comes from, for the report
 */
public record Zone(String name, Origin origin) {
  public enum Origin {
    FLAG,
    DATABASE,
    /** The server's configuration is not readable, and initdb sets both zones alike. */
    LOG_ZONE
  }

  private static final String OF_ROLE_OR_DATABASE =
      """
      SELECT substr(setting, 10) FROM pg_catalog.pg_db_role_setting, unnest(setconfig) AS setting
      WHERE setting ILIKE 'timezone=%'
        AND setdatabase IN (0, (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database()))
        AND setrole IN (0, (SELECT oid FROM pg_catalog.pg_roles WHERE rolname = session_user))
      ORDER BY setrole = 0, setdatabase = 0""";

  private static final String OF_SERVER =
      "SELECT setting FROM pg_catalog.pg_file_settings"
          + " WHERE lower(name) = 'timezone' AND error IS NULL ORDER BY seqno DESC";

  static Zone given(SqlClient client, String name) throws SQLException {
    List<String> known =
        client.query(
            "SELECT name FROM pg_catalog.pg_timezone_names WHERE lower(name) = lower(%s)"
                .formatted(Quote.literal(name)),
            row -> row.getString(1));
    if (known.isEmpty()) {
      throw Problem.INVALID_OPTION.because(
          "\"" + name + "\" is not the name of a time zone",
          "Give --time-zone a name from pg_timezone_names, such as UTC or Europe/Oslo.");
    }
    return new Zone(known.get(0), Origin.FLAG);
  }

  static Zone ofDatabase(SqlClient client) throws SQLException {
    List<String> names = client.query(OF_ROLE_OR_DATABASE, row -> row.getString(1));
    if (names.isEmpty()
        && client.holds(
            "has_table_privilege('pg_catalog.pg_file_settings', 'SELECT') AND"
                + " has_function_privilege('pg_catalog.pg_show_all_file_settings()', 'EXECUTE')")) {
      names = client.query(OF_SERVER, row -> row.getString(1));
    }
    return names.isEmpty()
        ? new Zone(client.value("SHOW log_timezone"), Origin.LOG_ZONE)
        : new Zone(names.get(0), Origin.DATABASE);
  }

  static boolean isUtc(String name) {
    return name.matches("(?i)(Etc/)?UTC");
  }
}
