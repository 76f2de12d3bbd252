package dev.hindsight.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(90)
class ScheduleTest {
  private static final String LEADER =
      "(SELECT pid FROM pg_locks JOIN pg_database d ON d.oid = database WHERE locktype = 'advisory'"
          + " AND classid = x'68696e64'::int AND objid = x'736e6170'::int AND datname = current_database())";

  private final TestDatabase database = new TestDatabase();
  private Connection direct;

  @BeforeEach
  void track() throws SQLException {
    Sql.run(
        database.connect(),
        "CREATE TABLE a (id int)",
        "CREATE TABLE b (id int PRIMARY KEY)",
        "ALTER TABLE a ADD SYSTEM VERSIONING WITH (unique_key = 'id')",
        "ALTER TABLE b ADD SYSTEM VERSIONING WITH (track_actor = 'true')");
    direct = database.direct();
  }

  @AfterEach
  void drop() throws SQLException {
    database.close();
  }

  @Tag("slow")
  @Test
  void oneServerDoesTheWorkUntilItStops() throws Exception {
    String standby = database.name() + "_standby";
    Sql.run(direct, "CREATE ROLE " + standby + " SUPERUSER LOGIN");
    try (TestServer first = server(FrontEnd.IN_PROCESS, "postgres")) {
      writeAndAwait(1);
      try (TestServer second = server(FrontEnd.THIN, standby)) {
        Await.condition(
            direct, "EXISTS (SELECT FROM pg_stat_activity WHERE usename = '" + standby + "')");
        for (int id = 2; id <= 5; id++) {
          writeAndAwait(id);
        }
        first.close();
        writeAndAwait(6);
        assertThat(second.get("/health").statusCode()).isEqualTo(200);
      }
    }
    assertThat(
            Sql.rows(
                direct,
                "SELECT hindsight_opened_role, max(id), count(*) FROM b_snapshot GROUP BY 1 ORDER BY 2"))
        .containsExactly("postgres|5|5", standby + "|6|1");
    Await.condition(direct, LEADER + " IS NULL");
  }

  @Test
  void aFailedTableOrALostConnectionIsTriedAgain() throws Exception {
    Sql.run(direct, "INSERT INTO a VALUES (1), (1)");
    try (TestServer server = server(FrontEnd.IN_PROCESS, "postgres")) {
      writeAndAwait(1);
      assertThat(Sql.rows(direct, "TABLE a_snapshot")).isEmpty();

      assertThat(Sql.value(direct, "SELECT pg_terminate_backend(" + LEADER + ", 10000)"))
          .isEqualTo("t");
      Sql.run(direct, "DELETE FROM a WHERE ctid = (SELECT min(ctid) FROM a)");
      Await.condition(direct, "EXISTS (TABLE a_snapshot)");
      assertThat(server.get("/health").statusCode()).isEqualTo(200);
    }
  }

  private TestServer server(FrontEnd frontEnd, String role) {
    return new TestServer(
        "--snapshot-every=30ms",
        "--snapshot-url=" + frontEnd.url(database.name()) + "?user=" + role);
  }

  private void writeAndAwait(int id) throws SQLException {
    Sql.run(direct, "INSERT INTO b VALUES (" + id + ")");
    Await.condition(direct, "EXISTS (SELECT FROM b_snapshot WHERE id = " + id + ")");
  }
}
