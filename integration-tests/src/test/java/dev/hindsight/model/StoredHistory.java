package dev.hindsight.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.model.Model.RowKey;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Reads the history tables directly, and fails if they are not well formed. */
final class StoredHistory {
  /** From this instant on, a key had this row. */
  record Event(Instant at, Map<String, String> row) {}

  private record Version(Instant from, Instant to, Map<String, String> row) {}

  private StoredHistory() {}

  static Map<RowKey, List<Event>> read(Connection direct) throws SQLException {
    Map<RowKey, List<Event>> events = new HashMap<>();
    for (Table table : Table.values()) {
      versions(direct, table).forEach((key, versions) -> events.put(key, events(key, versions)));
    }
    return events;
  }

  private static List<Event> events(RowKey key, List<Version> versions) {
    List<Event> events = new ArrayList<>();
    for (int i = 0; i < versions.size(); i++) {
      Version version = versions.get(i);
      Instant next = i + 1 < versions.size() ? versions.get(i + 1).from() : Instant.MAX;
      if (!version.to().isAfter(version.from()) || version.to().isAfter(next)) {
        throw new AssertionError(
            "Malformed versions of "
                + key
                + ": "
                + versions.subList(i, Math.min(i + 2, versions.size())));
      }
      events.add(new Event(version.from(), version.row()));
      if (version.to().isBefore(next)) {
        assertThat(key.table().marksDeletes())
            .as("%s of %s ends without a deletion record", version, key)
            .isFalse();
        events.add(new Event(version.to(), Model.ABSENT));
      }
    }
    return events;
  }

  private static Map<RowKey, List<Version>> versions(Connection direct, Table table)
      throws SQLException {
    Map<RowKey, List<Version>> versions = new HashMap<>();
    Set<String> ids = new HashSet<>();
    try (Statement statement = direct.createStatement();
        ResultSet stored =
            statement.executeQuery(
                "SELECT * FROM " + table + "_snapshot ORDER BY dbt_valid_from")) {
      while (stored.next()) {
        Map<String, String> row = row(stored);
        assertThat(ids.add(stored.getString("dbt_scd_id"))).as("%s has its own id", row).isTrue();
        boolean deletion =
            table.marksDeletes() && stored.getString("dbt_is_deleted").equals("True");
        OffsetDateTime to = stored.getObject("dbt_valid_to", OffsetDateTime.class);
        versions
            .computeIfAbsent(new RowKey(table, table.keyOf(row)), key -> new ArrayList<>())
            .add(
                new Version(
                    stored.getObject("dbt_valid_from", OffsetDateTime.class).toInstant(),
                    to == null ? Instant.MAX : to.toInstant(),
                    deletion ? Model.ABSENT : row));
      }
    }
    return versions;
  }

  private static Map<String, String> row(ResultSet stored) throws SQLException {
    Map<String, String> row = new TreeMap<>();
    for (int i = 1; i <= stored.getMetaData().getColumnCount(); i++) {
      String column = stored.getMetaData().getColumnName(i);
      if (!column.startsWith("dbt_") && stored.getString(i) != null) {
        row.put(Table.identity(column), stored.getString(i));
      }
    }
    return row;
  }
}
