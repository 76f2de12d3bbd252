package dev.hindsight.cases;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.testing.Expect;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.Transcript;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.PGConnection;

/**
 * Ordinary statements, run on twin databases: direct, and through Hindsight with tracked tables.
 */
class OrdinaryStatementsTest {
  private static final List<String> TRACKED = List.of("customers", "orders", "readings", "events");

  /** An earlier statement has inserted its key. */
  private static final String DUPLICATE =
      "INSERT INTO customers (id, name) VALUES (4, 'Di') RETURNING id, created_at";

  /** Matches a node of a plan in JSON. */
  private static final String ON_TRACKED =
      "\"Relation Name\": \"(" + String.join("|", TRACKED) + ")\"";

  @Test
  void giveWhatPostgresGives() throws Exception {
    compare(false, true, "preferQueryMode=extended");
  }

  @Tag("slow")
  @ParameterizedTest(name = "prepared {0}, autocommit {1}, {2}")
  @CsvSource({
    "true,  true,  prepareThreshold=-1",
    "true,  false, autosave=always",
    "false, false, preferQueryMode=simple",
    "true,  true,  preferQueryMode=simple"
  })
  void giveWhatPostgresGivesInPgjdbcsOtherModes(
      boolean prepared, boolean autoCommit, String property) throws Exception {
    compare(prepared, autoCommit, property);
  }

  private static void compare(boolean prepared, boolean autoCommit, String property)
      throws Exception {
    JsonNode corpus = Cases.read("postgres-statements.json");
    try (TestDatabase plain = new TestDatabase();
        TestDatabase tracked = new TestDatabase()) {
      Connection direct = plain.direct(property);
      Connection through = tracked.connect(property);
      Connection observer = tracked.direct();
      Sql.run(direct, Cases.strings(corpus.get("setup")));
      Sql.run(through, Cases.strings(corpus.get("setup")));
      track(through);
      direct.setAutoCommit(autoCommit);
      through.setAutoCommit(autoCommit);

      for (String sql : Cases.strings(corpus.get("statements"))) {
        assertThat(run(through, sql, prepared)).as(sql).isEqualTo(run(direct, sql, prepared));
        if (!sql.startsWith("SELECT")) {
          Invariants.check(observer);
        }
      }
    }
  }

  @Test
  void inThePastNoPlanScansATrackedTableAndQueriesGiveWhatTheyGave() throws Exception {
    JsonNode corpus = Cases.read("postgres-statements.json");
    try (TestDatabase database = new TestDatabase()) {
      Connection past = database.connect();
      Sql.run(past, Cases.strings(corpus.get("setup")));
      track(past);
      Sql.run(past, "SET hindsight.as_of = 'infinity'");
      Connection direct = database.direct();
      List<String> refused = new ArrayList<>();
      int plans = 0;
      for (String sql : Cases.strings(corpus.get("statements"))) {
        if (catchThrowable(() -> Sql.run(direct, "EXPLAIN " + sql)) != null) {
          continue;
        }
        if (writesATrackedTable(Sql.value(direct, "EXPLAIN (FORMAT JSON) " + sql))) {
          Expect.assertState("25006", () -> Sql.run(past, sql));
          continue;
        }
        try {
          assertThat(Sql.value(past, "EXPLAIN (FORMAT JSON) " + sql))
              .as(sql)
              .doesNotContainPattern(ON_TRACKED);
          plans++;
          if (sql.startsWith("SELECT") && !sql.contains(" INTO ")) {
            assertThat(Sql.rows(past, sql))
                .as(sql)
                .containsExactlyInAnyOrderElementsOf(Sql.rows(direct, sql));
          }
        } catch (SQLException e) {
          refused.add(e.getSQLState() + " " + sql);
        }
      }
      assertThat(plans).isGreaterThan(50);
      assertThat(refused)
          .as("the past cannot be locked or sampled")
          .allMatch(line -> line.matches("0A000 .*(FOR (UPDATE|SHARE|NO KEY|KEY)|TABLESAMPLE).*"));
    }
  }

  private static void track(Connection connection) throws SQLException {
    Sql.run(
        connection,
        TRACKED.stream()
            .map(table -> "ALTER TABLE " + table + " ADD SYSTEM VERSIONING")
            .collect(joining(";")));
  }

  private static boolean writesATrackedTable(String plan) {
    return plan.matches(
        "(?s).*\"Operation\": \"(Insert|Update|Delete|Merge)\",[^{]*?" + ON_TRACKED + ".*");
  }

  /** The SQLSTATE that a statement of the corpus ends with. */
  private static String state(Connection connection, String sql) throws SQLException {
    if (sql.startsWith("MERGE") && connection.getMetaData().getDatabaseMajorVersion() < 15) {
      return "42601";
    }
    if (sql.matches("(SAVEPOINT|LOCK) .*") && connection.getAutoCommit()) {
      return "25P01";
    }
    return sql.equals(DUPLICATE) ? "23505" : Transcript.SUCCESS;
  }

  private static List<String> run(Connection connection, String sql, boolean prepared)
      throws Exception {
    Transcript transcript = new Transcript();
    transcript.add(
        state(connection, sql),
        () -> {
          if (sql.startsWith("COPY")) {
            StringWriter out = new StringWriter();
            return connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql, out) + " " + out;
          }
          try (Statement statement =
              prepared ? connection.prepareStatement(sql) : connection.createStatement()) {
            boolean isRows =
                prepared ? ((PreparedStatement) statement).execute() : statement.execute(sql);
            transcript.results(statement);
            return isRows;
          }
        });
    if (!connection.getAutoCommit()) {
      connection.commit();
    }
    for (String table : TRACKED) {
      transcript.add(() -> Sql.rows(connection, "SELECT * FROM " + table + " ORDER BY id"));
    }
    return transcript.lines();
  }
}
