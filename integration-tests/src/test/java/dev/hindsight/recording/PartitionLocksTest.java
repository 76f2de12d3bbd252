package dev.hindsight.recording;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A commit locks only the partitions that its keys can be in. Another transaction holds the others
 * exclusively, and the writer would give up rather than wait.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.SAME_THREAD)
@Tag("slow")
class PartitionLocksTest {
  @AutoClose private final TestDatabase database = new TestDatabase();
  private Connection direct;
  private Connection writer;

  @BeforeAll
  void track() throws SQLException {
    direct = database.direct();
    writer = database.connect();
    Sql.run(
        writer,
        """
        CREATE TABLE ranged (id int PRIMARY KEY, v int) PARTITION BY RANGE (id);
        CREATE TABLE ranged_a PARTITION OF ranged FOR VALUES FROM (0) TO (1000);
        CREATE TABLE ranged_held PARTITION OF ranged FOR VALUES FROM (1000) TO (2000);
        CREATE TABLE ranged_b PARTITION OF ranged FOR VALUES FROM (2000) TO (3000);
        CREATE TABLE ranged_default PARTITION OF ranged DEFAULT;
        CREATE TABLE hashed (id int PRIMARY KEY, v int) PARTITION BY HASH (id);
        CREATE TABLE hashed_a PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        CREATE TABLE hashed_held PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE listed (id int, land varchar(2) COLLATE "C", v int, PRIMARY KEY (id, land)) PARTITION BY LIST (land);
        CREATE TABLE listed_a PARTITION OF listed FOR VALUES IN ('no', 'se') PARTITION BY RANGE (id);
        CREATE TABLE listed_a_1 PARTITION OF listed_a FOR VALUES FROM (0) TO (10);
        CREATE TABLE listed_a_held PARTITION OF listed_a DEFAULT;
        CREATE TABLE listed_held PARTITION OF listed DEFAULT;
        CREATE TABLE monthly (y int, m int, id int, PRIMARY KEY (y, m, id)) PARTITION BY RANGE (y, m);
        CREATE TABLE monthly_a PARTITION OF monthly FOR VALUES FROM (2026, 1) TO (2026, 4);
        CREATE TABLE monthly_held PARTITION OF monthly FOR VALUES FROM (2026, 4) TO (2026, 7);
        CREATE TABLE loose (id int, v int) PARTITION BY RANGE (id);
        CREATE TABLE loose_a PARTITION OF loose FOR VALUES FROM (0) TO (10);
        CREATE TABLE loose_held PARTITION OF loose DEFAULT;
        INSERT INTO ranged SELECT g, 0 FROM generate_series(0, 2999, 4) g;
        INSERT INTO hashed SELECT g, 0 FROM generate_series(1, 500) g;
        INSERT INTO listed VALUES (0, 'dk', 0);
        INSERT INTO monthly VALUES (2026, 5, 0);
        INSERT INTO loose VALUES (10, 0);
        ALTER TABLE ranged ADD SYSTEM VERSIONING; ALTER TABLE hashed ADD SYSTEM VERSIONING;
        ALTER TABLE listed ADD SYSTEM VERSIONING; ALTER TABLE monthly ADD SYSTEM VERSIONING;
        ALTER TABLE loose ADD SYSTEM VERSIONING WITH (unique_key = 'id')""",
        "SET lock_timeout = '5s'");
  }

  @AfterEach
  void check() throws SQLException {
    Sql.run(writer, "ROLLBACK");
    Sql.run(direct, "ROLLBACK");
    Invariants.check(direct);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          UPDATE ranged SET v = 1 WHERE id = 4
          INSERT INTO ranged VALUES (1, 0)
          DELETE FROM ranged WHERE id = 8
          UPDATE ranged SET v = 2 WHERE id IN (12, 2012)
          UPDATE ranged SET id = 2001 WHERE id = 16
          UPDATE ranged SET v = v + 1 WHERE id BETWEEN 0 AND 999 OR id BETWEEN 2000 AND 2999
          UPDATE hashed_a SET v = 1
          INSERT INTO hashed SELECT g, 0 FROM generate_series(1000, 4000) g WHERE satisfies_hash_partition('hashed'::regclass, 2, 1, g)
          INSERT INTO listed VALUES (1, 'no', 0), (2, 'se', 0)
          INSERT INTO monthly VALUES (2026, 1, 1), (2026, 2, 1), (2026, 2, 2)
          INSERT INTO loose VALUES (1, 0), (2, 0)
          """)
  void aWriteDoesNotWaitForOtherPartitions(String write) throws SQLException {
    holdOthers();
    Sql.run(writer, write);
  }

  @Test
  void aLargeWriteToEveryPartitionIsRecordedToo() throws SQLException {
    Sql.run(writer, "INSERT INTO hashed SELECT generate_series(5001, 7000), 0");
    assertThat(Sql.value(direct, "SELECT count(*) FROM hashed_snapshot WHERE id > 5000"))
        .isEqualTo("2000");
  }

  @Test
  void norDoesOneWhosePlansAreOld() throws SQLException {
    for (int i = 0; i < 8; i++) {
      Sql.run(writer, "UPDATE ranged SET v = v + 1 WHERE id = 20");
    }
    holdOthers();
    Sql.run(writer, "UPDATE ranged SET v = v + 1 WHERE id = 20");
  }

  @Test
  void norDoesAMergeAboveReadCommitted() throws SQLException {
    assumeTrue(direct.getMetaData().getDatabaseMajorVersion() >= 17, "needs MERGE ... RETURNING");
    holdOthers();
    Sql.run(
        writer,
        "BEGIN ISOLATION LEVEL REPEATABLE READ",
        "MERGE INTO ranged_a r USING (SELECT) s ON r.id = 24 WHEN MATCHED THEN UPDATE SET v = 7",
        "COMMIT");
  }

  @Test
  void norDoesTheRecordingOfGuessedKeys() throws SQLException {
    String id =
        Sql.value(direct, "SELECT id FROM hindsight.tracking WHERE source = 'hashed'::regclass");
    holdOthers();
    Connection plain = database.direct();
    Sql.run(
        plain,
        "BEGIN; SET LOCAL lock_timeout = '5s'",
        "SELECT hindsight.capture_%s('guessed', ROW(id)) FROM hashed_a".formatted(id));
    String rows = Sql.value(plain, "SELECT count(*) FROM hashed_a");
    Sql.run(plain, "TRUNCATE hashed_a");

    assertThat(Sql.value(plain, "SELECT hindsight.confirmed_%s()".formatted(id))).isEqualTo(rows);
    Sql.run(plain, "SELECT hindsight.record_%s(false); COMMIT".formatted(id));
  }

  @ParameterizedTest
  @ValueSource(strings = {"proxy", "trigger"})
  void twoTransactionsThatTruncateDifferentPartitionsBothCommit(String capture)
      throws SQLException {
    Sql.run(
        writer,
        """
        CREATE TABLE %1$s (id int PRIMARY KEY, v int) PARTITION BY HASH (id);
        CREATE TABLE %1$s_0 PARTITION OF %1$s FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE %1$s_1 PARTITION OF %1$s FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        INSERT INTO %1$s SELECT generate_series(1, 300), 0;
        ALTER TABLE %1$s ADD SYSTEM VERSIONING WITH (capture = '%1$s')"""
            .formatted(capture));
    Connection other = database.connect();
    Sql.run(other, "BEGIN", "TRUNCATE " + capture + "_1");
    Sql.run(
        writer,
        "BEGIN",
        "TRUNCATE " + capture + "_0",
        "INSERT INTO " + capture + " VALUES (1, 0), (2, 2)",
        "COMMIT");
    Sql.run(other, "COMMIT");

    assertThat(
            Sql.rows(
                direct,
                "SELECT id, v FROM "
                    + capture
                    + "_snapshot WHERE dbt_valid_to IS NULL ORDER BY id"))
        .containsExactly("1|0", "2|2");
  }

  private void holdOthers() throws SQLException {
    List<String> held =
        Sql.rows(
            direct,
            "SELECT relname FROM pg_class WHERE relkind = 'r' AND relname ~ '_(held|default)$'");
    Sql.run(direct, "BEGIN", "LOCK " + String.join(", ", held));
  }
}
