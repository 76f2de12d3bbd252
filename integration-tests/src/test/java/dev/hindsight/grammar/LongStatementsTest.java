package dev.hindsight.grammar;

import static dev.hindsight.testing.Expect.assertState;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.lexer.Limits;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The largest statements that clients send are recorded, and what is past the limits is refused.
 */
@Tag("slow")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LongStatementsTest {
  @AutoClose private final TestDatabase database = new TestDatabase();

  @BeforeEach
  void track() throws SQLException {
    Sql.run(
        database.connect(),
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "ALTER TABLE t ADD SYSTEM VERSIONING");
  }

  @ParameterizedTest
  @EnumSource
  void tenMegabytesAndAllTheParametersThatPostgresTakesAreRecorded(FrontEnd frontEnd)
      throws SQLException {
    Connection connection = database.connect(frontEnd);
    Sql.run(
        connection, "INSERT INTO t VALUES " + list(10_500, "(#, '" + "x".repeat(1000) + "')", ","));
    assertThat(versions()).isEqualTo("10500");
    try (PreparedStatement delete =
        connection.prepareStatement("DELETE FROM t WHERE id IN (" + list(65_535, "?", ",") + ")")) {
      for (int i = 1; i <= 65_535; i++) {
        delete.setInt(i, 65_535 - i + 500);
      }
      assertThat(delete.executeUpdate()).isEqualTo(10_000);
    }
    assertThat(versions()).isEqualTo("500");
  }

  @ParameterizedTest
  @EnumSource
  void whatIsPastALimitIsRefusedAndTheConnectionGoesOn(FrontEnd frontEnd) throws SQLException {
    Connection connection = database.connect(frontEnd);
    int around = Limits.MAX_NESTING - 1;
    String deepest =
        "SELECT * FROM (".repeat(around)
            + "SELECT count(*) FROM t FOR SYSTEM_TIME ALL"
            + ") s".repeat(around);
    assertState("54001", () -> Sql.run(connection, "SELECT (" + deepest + ")"));
    assertState("54000", () -> Sql.run(connection, "SELECT " + "1,".repeat(Limits.MAX_TOKENS / 2)));
    assertThat(Sql.value(connection, deepest)).isEqualTo("0");
  }

  @Test
  void aStringOfManyWritesIsOneTransaction() throws SQLException {
    Sql.run(database.connect(), list(3_000, "INSERT INTO t VALUES (#)", ";"));
    assertThat(
            Sql.value(
                database.direct(),
                "SELECT count(*), count(DISTINCT dbt_valid_from) FROM t_snapshot"))
        .isEqualTo("3000|1");
  }

  /**
   * The error at the end spares PostgreSQL the planning, which is not linear. Hindsight has by then
   * rewritten every table, where a pass over the scopes for each would take many minutes.
   */
  @Test
  void anErrorAfterManyTemporalTablesHasItsPosition() throws SQLException {
    String query =
        "WITH "
            + list(60_000, "é# AS (SELECT (SELECT), (SELECT) FROM t FOR SYSTEM_TIME ALL)", ",")
            + " SELECT 1 ";
    Connection connection = database.connect();
    assertThat(assertState("42601", () -> Sql.run(connection, query + "2")).getMessage())
        .endsWith("Position: " + (query.length() + 1));
  }

  private String versions() throws SQLException {
    return Sql.value(
        database.direct(), "SELECT count(*) FROM t_snapshot WHERE dbt_valid_to IS NULL");
  }

  private static String list(int count, String form, String separator) {
    return IntStream.range(0, count)
        .mapToObj(i -> form.replace("#", String.valueOf(i)))
        .collect(joining(separator));
  }
}
