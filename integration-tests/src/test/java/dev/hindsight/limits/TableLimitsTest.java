package dev.hindsight.limits;

import static dev.hindsight.testing.Expect.assertState;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each limit on a tracked table that the docs state, from both sides. */
@Tag("slow")
class TableLimitsTest {
  @AutoClose private final TestDatabase database = new TestDatabase();
  private Connection connection;

  @BeforeEach
  void connect() throws SQLException {
    connection = database.connect();
  }

  @Test
  void theWidestTableIsRecordedComparedRestoredAndErased() throws SQLException {
    Sql.run(
        connection,
        tableWithColumns(800),
        "INSERT INTO t (id, c800) VALUES (1, 10)",
        "ALTER TABLE t ADD SYSTEM VERSIONING WITH (hard_deletes = 'new_record', track_actor = 'true')");
    String then = "'" + Sql.value(connection, "SELECT now()") + "'";
    Sql.run(connection, "UPDATE t SET c800 = 11");

    assertThat(
            Sql.value(
                connection, "SELECT * FROM t FOR SYSTEM_TIME DIFF FROM " + then + " TO now()"))
        .startsWith("update|1|{c800}|")
        .endsWith("|10|11");
    assertThat(Sql.value(connection, "RESTORE TABLE t TO SYSTEM_TIME " + then)).isEqualTo("0|1|0");
    assertThat(Sql.value(connection, "SNAPSHOT")).isEqualTo("public.t|0|0|0");
    assertThat(Sql.value(connection, "VERIFY SYSTEM VERSIONING")).contains("|sound|");
    assertThat(Sql.value(connection, "ERASE HISTORY FROM t WHERE c800 = 11")).isEqualTo("1|2|t");
    assertState("54011", () -> Sql.run(connection, "ALTER TABLE t ADD one_more int"));
    Invariants.check(connection);
  }

  @Test
  void aWiderTableIsRefused() throws SQLException {
    Sql.run(connection, tableWithColumns(801));
    assertState("54011", () -> Sql.run(connection, "ALTER TABLE t ADD SYSTEM VERSIONING"));
  }

  @Test
  void aKeyTooLongForTheHistorysIndexFailsItsWrite() throws SQLException {
    Sql.run(
        connection,
        "CREATE TABLE t (id text)",
        "ALTER TABLE t ADD SYSTEM VERSIONING WITH (unique_key = 'id')",
        insertOfKey(2_600),
        "DELETE FROM t");

    assertState("54000", () -> Sql.run(connection, insertOfKey(2_800)));

    assertThat(Sql.rows(connection, "SELECT length(id) FROM t FOR SYSTEM_TIME ALL"))
        .containsExactly("2600");
    Invariants.check(connection);
  }

  @Test
  void anOptionThatIsNoSqlNameMustFitOne() throws SQLException {
    String add = "ALTER TABLE t ADD SYSTEM VERSIONING WITH (dbt_scd_id = 'my %s')";
    Sql.run(connection, tableWithColumns(2));

    assertState("42622", () -> Sql.run(connection, add.formatted("x".repeat(61))));
    Sql.run(connection, add.formatted("x".repeat(60)));
  }

  @Test
  void verifyListsAHundredKeysOfAKindAndCountsThemAll() throws SQLException {
    Sql.run(connection, tableWithColumns(2), "ALTER TABLE t ADD SYSTEM VERSIONING");
    Sql.run(database.direct(), "INSERT INTO t SELECT generate_series(1, 150)");

    assertThat(Sql.rows(connection, "VERIFY SYSTEM VERSIONING"))
        .hasSize(100)
        .allMatch(finding -> finding.endsWith("|150"));
  }

  /** A write looks up the keys of 64 cascades at most. */
  @Test
  void aDeleteThatCascadesToMoreTablesThanAreLookedUpMissesNone() throws SQLException {
    List<String> children = IntStream.range(0, 66).mapToObj(i -> "child" + i).toList();
    Sql.run(connection, "BEGIN", tableWithColumns(2), "INSERT INTO t VALUES (1)");
    for (String child : children) {
      Sql.run(
          connection,
          "CREATE TABLE " + child + " (id int PRIMARY KEY REFERENCES t ON DELETE CASCADE)",
          "INSERT INTO " + child + " VALUES (1)");
    }
    for (String child : children) {
      Sql.run(connection, "ALTER TABLE " + child + " ADD SYSTEM VERSIONING");
    }
    Sql.run(connection, "COMMIT", "DELETE FROM t");

    String closed =
        children.stream()
            .map(child -> "SELECT dbt_valid_to IS NOT NULL FROM " + child + "_snapshot")
            .collect(joining(" UNION ALL "));
    assertThat(Sql.rows(connection, closed)).isEqualTo(Collections.nCopies(children.size(), "t"));
  }

  private static String tableWithColumns(int columns) {
    return IntStream.rangeClosed(2, columns)
        .mapToObj(i -> "c" + i + " int")
        .collect(joining(", ", "CREATE TABLE t (id int PRIMARY KEY, ", ")"));
  }

  /** Hashes, which the index cannot compress. */
  private static String insertOfKey(int bytes) {
    return "INSERT INTO t SELECT left(string_agg(encode(sha256(int4send(n)), 'base64'), ''), %s) FROM generate_series(1, 100) n"
        .formatted(bytes);
  }
}
