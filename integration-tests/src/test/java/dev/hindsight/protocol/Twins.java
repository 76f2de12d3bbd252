package dev.hindsight.protocol;

import static dev.hindsight.protocol.RawConnection.SYNC;
import static dev.hindsight.protocol.RawConnection.query;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.TestServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;

/**
 * Two databases that get the same bytes: one directly, and one through Hindsight with t tracked.
 */
final class Twins implements AutoCloseable {
  private static final String SETUP =
      """
      CREATE TABLE t (id int PRIMARY KEY, v text);
      CREATE TABLE loose (id int PRIMARY KEY, t int REFERENCES t DEFERRABLE INITIALLY DEFERRED);
      CREATE FUNCTION touch(int) RETURNS int LANGUAGE sql
        AS 'UPDATE t SET v = left(md5(v), 3) WHERE id = $1 RETURNING id'""";

  private static final String END = "D end";

  private final TestDatabase plain = new TestDatabase();
  private final TestDatabase tracked = new TestDatabase();
  private final Connection observer;
  private RawConnection direct;
  private RawConnection through;
  private int rounds;

  Twins() throws SQLException, IOException {
    observer = tracked.direct();
    Sql.run(plain.direct(), SETUP);
    Sql.run(tracked.connect(), SETUP, "ALTER TABLE t ADD SYSTEM VERSIONING");
    connect();
  }

  /** Starts again with new connections and the rows 1 to 3. */
  void reset() throws IOException {
    direct.close();
    through.close();
    connect();
    String rows =
        "DELETE FROM loose; DELETE FROM t; INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')";
    for (RawConnection wire : List.of(direct, through)) {
      assertThat(wire.ask(query(rows))).endsWith("C INSERT 0 3", "Z I");
    }
  }

  /** Asserts that the messages, which end with one Sync or Query, are answered alike. */
  List<String> same(String... messages) throws IOException {
    return sameUntil("Z", messages);
  }

  List<String> sameUntil(String last, String... messages) throws IOException {
    direct.send(messages);
    through.send(messages);
    List<String> expected = settingsFirst(direct.until(last));
    List<String> actual = settingsFirst(through.until(last));
    int alike = 0;
    while (alike < Math.min(expected.size(), actual.size())
        && expected.get(alike).equals(actual.get(alike))) {
      alike++;
    }
    assertThat(actual.subList(alike, Math.min(alike + 4, actual.size())))
        .as("after %s", expected.subList(Math.max(0, alike - 12), alike))
        .isEqualTo(expected.subList(alike, Math.min(alike + 4, expected.size())));
    return expected;
  }

  /** The same for any messages at all. It then rolls back, and compares what has committed. */
  void sameInTheEnd(String... messages) throws IOException, SQLException {
    String mark = END + ++rounds;
    sameUntil(
        mark,
        String.join("", messages),
        SYNC,
        query("ROLLBACK"),
        query("TABLE t ORDER BY id"),
        query("SELECT 'end" + rounds + "'"));
    same();
    checkHistory();
  }

  void checkHistory() throws SQLException {
    Invariants.check(observer);
  }

  @Override
  public void close() throws SQLException, IOException {
    direct.close();
    through.close();
    plain.close();
    tracked.close();
  }

  /** The protocol lets a ParameterStatus come at any time. */
  private static List<String> settingsFirst(List<String> replies) {
    return replies.stream().sorted(Comparator.comparing(reply -> !reply.startsWith("S "))).toList();
  }

  private void connect() throws IOException {
    direct = RawConnection.login(Postgres.port(), plain.name());
    through = RawConnection.login(TestServer.shared().pgPort(), tracked.name());
  }
}
