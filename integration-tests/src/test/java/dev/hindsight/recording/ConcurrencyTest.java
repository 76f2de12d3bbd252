package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.testing.Await;
import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Races, each ordered by locks that PostgreSQL shows. Every test ends with the invariants. */
class ConcurrencyTest {
  private interface Worker {
    void run(Connection connection, Random random) throws SQLException;
  }

  private final TestDatabase database = new TestDatabase();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private Connection first;
  private Connection second;
  private Connection direct;

  @BeforeEach
  void trackATable() throws SQLException {
    first = database.connect();
    Sql.run(
        first,
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "INSERT INTO t VALUES (1, 10)",
        "ALTER TABLE t ADD SYSTEM VERSIONING WITH (hard_deletes = 'new_record')");
    second = database.connect();
    direct = database.direct();
  }

  @AfterEach
  void checkAndDrop() throws SQLException {
    threads.shutdownNow();
    try (database) {
      Invariants.check(direct);
    }
  }

  @Tag("slow")
  @Test
  void twoThousandTransfersAllCommitAndTheTotalIsRightAtEveryInstant() throws Exception {
    Sql.run(
        first,
        "CREATE TABLE accounts (id int PRIMARY KEY, balance int)",
        "INSERT INTO accounts SELECT g, 1000 FROM generate_series(1, 10) g",
        "ALTER TABLE accounts ADD SYSTEM VERSIONING");

    inParallel(
        (connection, random) -> {
          connection.setAutoCommit(false);
          PreparedStatement add =
              connection.prepareStatement("UPDATE accounts SET balance = balance + ? WHERE id = ?");
          for (int i = 0; i < 250; i++) {
            int low = 1 + random.nextInt(9);
            int amount = (1 + random.nextInt(50)) * (random.nextBoolean() ? 1 : -1);
            for (int id : List.of(low, low + 1 + random.nextInt(10 - low))) {
              add.setInt(1, id == low ? amount : -amount);
              add.setInt(2, id);
              add.executeUpdate();
            }
            connection.commit();
          }
        });

    assertThat(Sql.value(first, "SELECT count(*) FROM accounts_snapshot")).isEqualTo("4010");
    assertThat(
            Sql.rows(
                first,
                """
                SELECT DISTINCT count(*), sum(balance)
                FROM (SELECT DISTINCT dbt_valid_from AS at FROM accounts_snapshot) i,
                     accounts FOR SYSTEM_TIME AS OF i.at
                GROUP BY i.at"""))
        .containsExactly("10|10000");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"})
  void twoTablesWrittenInAnyOrderAgreeAtEveryInstant(String isolation) throws Exception {
    Sql.run(
        first,
        "CREATE TABLE credit (id int PRIMARY KEY, n int); CREATE TABLE debit (LIKE credit INCLUDING ALL)",
        "ALTER TABLE credit ADD SYSTEM VERSIONING; ALTER TABLE debit ADD SYSTEM VERSIONING");

    inParallel(
        (connection, random) -> {
          for (int done = 0; done < 25; ) {
            List<String> writes = new ArrayList<>();
            for (String table :
                random.nextBoolean() ? List.of("credit", "debit") : List.of("debit", "credit")) {
              // Rows of the second table are split by order, so that the writers' own locks never
              // cross.
              int id = random.nextInt(5) + (writes.isEmpty() ? 0 : 10);
              writes.add(
                  "INSERT INTO %s AS x VALUES (%s, 1) ON CONFLICT (id) DO UPDATE SET n = x.n + 1"
                      .formatted(table, id));
            }
            try {
              Sql.run(
                  connection,
                  "BEGIN ISOLATION LEVEL " + isolation,
                  writes.get(0),
                  writes.get(1),
                  "COMMIT");
              done++;
            } catch (SQLException e) {
              if (isolation.equals("READ COMMITTED") || !e.getSQLState().equals("40001")) {
                throw e;
              }
              Sql.run(connection, "ROLLBACK");
            }
          }
        });

    assertThat(
            Sql.value(
                first,
                """
                SELECT max(credit), bool_and(credit = debit) FROM (
                  SELECT (SELECT sum(n) FROM credit FOR SYSTEM_TIME AS OF at) AS credit,
                         (SELECT sum(n) FROM debit FOR SYSTEM_TIME AS OF at) AS debit
                  FROM (SELECT dbt_valid_from FROM credit_snapshot UNION SELECT dbt_valid_from FROM debit_snapshot) i (at)) s"""))
        .isEqualTo("200|t");
  }

  @Test
  void aWriterThatWaitedForARowRecordsAfterTheOneItWaitedFor() throws Exception {
    Sql.run(first, "BEGIN", "UPDATE t SET v = 11");
    Future<?> waiting = whileBlocked(second, "UPDATE t SET v = v + 1");
    Sql.run(first, "COMMIT");
    waiting.get();

    assertThat(versions("t")).containsExactly("1|10", "1|11", "1|12");
  }

  @Test
  void aKeyThatChangedWhileTheWriterWaitedIsStillClosed() throws Exception {
    Sql.run(first, "BEGIN", "UPDATE t SET id = 2");
    Future<?> waiting = whileBlocked(second, "UPDATE t SET id = id + 1");
    Sql.run(first, "COMMIT");
    waiting.get();

    assertThat(Sql.rows(first, "SELECT id FROM t FOR SYSTEM_TIME AS OF now()"))
        .containsExactly("3");
  }

  @Test
  void twoInsertsOfAKeyWithoutAConstraintDoNotBothCommit() throws Exception {
    Sql.run(
        first,
        "CREATE TABLE loose (id int, v int)",
        "ALTER TABLE loose ADD SYSTEM VERSIONING WITH (unique_key = 'id')");
    Sql.run(first, "BEGIN", "INSERT INTO loose VALUES (1, 1)", "PREPARE TRANSACTION 'recorded'");
    Future<?> waiting = whileBlocked(second, "INSERT INTO loose VALUES (1, 2)");
    Sql.run(first, "COMMIT PREPARED 'recorded'");

    assertThatThrownBy(waiting::get).cause().hasFieldOrPropertyWithValue("SQLState", "23505");
    assertThat(versions("loose")).containsExactly("1|1");
  }

  @Tag("slow")
  @Test
  void aWholeComparisonAndAWriterDoNotBothRecordADriftedKey() throws Exception {
    Sql.run(direct, "UPDATE t SET v = 11");
    Sql.run(
        first,
        "BEGIN",
        "DO $$ BEGIN INSERT INTO t VALUES (2, 20); END $$",
        "PREPARE TRANSACTION 'compared'");
    Future<?> waiting = whileBlocked(second, "UPDATE t SET v = 12 WHERE id = 1");
    Sql.run(first, "COMMIT PREPARED 'compared'");
    waiting.get();

    assertThat(versions("t")).containsExactly("1|10", "1|11", "2|20", "1|12");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aKeyThatCameOrWentSinceTheSnapshotIsASerializationFailure(int id) throws Exception {
    Sql.run(first, "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT * FROM t");
    Sql.run(second, "INSERT INTO t VALUES (2, 20)", "DELETE FROM t");
    Sql.run(first, "INSERT INTO t VALUES (" + id + ", 10)");

    assertThatThrownBy(() -> Sql.run(first, "COMMIT"))
        .hasFieldOrPropertyWithValue("SQLState", "40001");
    Sql.run(first, "INSERT INTO t VALUES (" + id + ", 10)");
  }

  @Tag("slow")
  @Test
  void anOldSnapshotDoesNotTakeAReloadedTableForAnEmptyOne() throws Exception {
    Sql.run(first, "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT 1");
    Sql.run(second, "TRUNCATE t; INSERT INTO t VALUES (1, 10)");
    Sql.run(first, "DO $$ BEGIN INSERT INTO t VALUES (2, 20); END $$");

    assertThatThrownBy(() -> Sql.run(first, "COMMIT"))
        .hasFieldOrPropertyWithValue("SQLState", "40001");
    assertThat(Sql.value(first, "SELECT count(*) FROM t_snapshot")).isEqualTo("1");
  }

  @Tag("slow")
  @Test
  void aChildWhoseCheckWaitsIsNotRecordedBeforeItsParent() throws Exception {
    Sql.run(
        first,
        "CREATE TABLE child (id int PRIMARY KEY, t int REFERENCES t INITIALLY DEFERRED)",
        "ALTER TABLE child ADD SYSTEM VERSIONING");
    Sql.run(first, "BEGIN", "SELECT FROM t FOR UPDATE", "UPDATE t SET v = 11");
    Future<?> waiting = whileBlocked(second, "INSERT INTO child VALUES (1, 1)");
    Sql.run(first, "COMMIT");
    waiting.get();

    assertThat(
            Sql.value(
                first,
                "SELECT v FROM t FOR SYSTEM_TIME AS OF (SELECT dbt_valid_from FROM child_snapshot)"))
        .isEqualTo("11");
  }

  @Tag("slow")
  @Test
  void aMigrationWaitsForAReaderOfThePastInsteadOfDeadlockingWithIt() throws Exception {
    Sql.run(first, "BEGIN", "SELECT * FROM t FOR SYSTEM_TIME ALL");
    Future<?> migration = whileBlocked(second, "ALTER TABLE t ADD w int");

    assertThat(Sql.rows(first, "SELECT * FROM t")).containsExactly("1|10");
    Sql.run(first, "COMMIT");
    migration.get();
  }

  @Test
  void aGrantDoesNotWaitForAReaderOfThePast() throws SQLException {
    Connection owner = database.connect();
    Connection reader = database.connect();
    Sql.run(
        owner,
        "CREATE TABLE guarded (id int PRIMARY KEY); INSERT INTO guarded VALUES (1), (2)",
        "ALTER TABLE guarded ENABLE ROW LEVEL SECURITY; CREATE POLICY odd ON guarded USING (id = 1)",
        "ALTER TABLE guarded ADD SYSTEM VERSIONING",
        "SET lock_timeout = '5s'");
    Sql.run(reader, "BEGIN", "SELECT FROM guarded FOR SYSTEM_TIME ALL");

    Sql.run(owner, "GRANT SELECT ON guarded TO pg_monitor", "SET ROLE pg_monitor");
    assertThat(Sql.rows(owner, "SELECT id FROM guarded_snapshot")).containsExactly("1");
    Sql.run(reader, "COMMIT");
  }

  @Test
  void aWriteThatWaitedForAMigrationIsRecordedWithTheNewColumn() throws Exception {
    Sql.run(second, "UPDATE t SET v = 10");
    Sql.run(first, "BEGIN", "ALTER TABLE t ADD w int");
    Future<?> waiting = whileBlocked(second, "UPDATE t SET v = 11, w = 1");
    Sql.run(first, "COMMIT");
    waiting.get();

    assertThat(versions("t")).containsExactly("1|10|null", "1|11|1");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(strings = {"READ COMMITTED", "REPEATABLE READ"})
  void startingToTrackLosesNoWriteThatWasOpenOrWaiting(String isolation) throws Exception {
    Sql.run(
        first, "CREATE TABLE busy (id int PRIMARY KEY)", "BEGIN", "INSERT INTO busy VALUES (1)");
    Sql.run(second, "BEGIN ISOLATION LEVEL " + isolation);
    Future<?> tracking = whileBlocked(second, "ALTER TABLE busy ADD SYSTEM VERSIONING");
    Sql.run(first, "COMMIT");
    tracking.get();
    Future<?> waiting = whileBlocked(first, "INSERT INTO busy VALUES (2)");
    Sql.run(second, "COMMIT");
    waiting.get();

    assertThat(versions("busy")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void aSnapshotFromBeforeTrackingBeganIsCaughtUpAfterItsCommit() throws Exception {
    Sql.run(
        first,
        "CREATE TABLE late (id int PRIMARY KEY)",
        "BEGIN ISOLATION LEVEL REPEATABLE READ",
        "SELECT 1");
    Sql.run(second, "ALTER TABLE late ADD SYSTEM VERSIONING");
    Sql.run(first, "INSERT INTO late VALUES (1)", "COMMIT");

    assertThat(versions("late")).containsExactly("1");
  }

  private List<String> versions(String table) throws SQLException {
    return Sql.rows(
        first, "SELECT * FROM " + table + " FOR SYSTEM_TIME ALL ORDER BY dbt_valid_from, id");
  }

  private Future<?> whileBlocked(Connection connection, String sql) throws SQLException {
    Future<?> future =
        threads.submit(
            () -> {
              Sql.run(connection, sql);
              return null;
            });
    Await.blocked(direct, 1);
    return future;
  }

  private void inParallel(Worker worker) throws Exception {
    List<Future<?>> futures = new ArrayList<>();
    for (int seed = 0; seed < 8; seed++) {
      Connection connection = database.connect();
      Random random = new Random(seed);
      futures.add(
          threads.submit(
              () -> {
                worker.run(connection, random);
                return null;
              }));
    }
    for (Future<?> future : futures) {
      future.get();
    }
  }
}
