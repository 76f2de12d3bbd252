package dev.hindsight.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Invariants;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import dev.hindsight.testing.Transcript;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Makes the same JDBC calls on plain pgjdbc and on a tracked table, and compares all that shows.
 */
@ParameterizedClass(name = "autocommit {0}, {1}")
@CsvSource({"true, autosave=never", "false, autosave=always"})
abstract class LikePgjdbc {
  private static final String TABLE =
      """
      CREATE TABLE e (label varchar(20), id serial PRIMARY KEY, n int CHECK (n >= 0), doc jsonb,
                      raw bytea, at timestamp, tags int[], file oid);
      INSERT INTO e (label, n, doc) VALUES ('a', 1, '{"k": 1}'), ('b', 2, '{}'), ('c', 3, '{}')""";

  interface Calls {
    void make(Connection connection, Transcript seen) throws Exception;
  }

  @Parameter(0)
  boolean autoCommit;

  @Parameter(1)
  String property;

  @AutoClose private final TestDatabase plain = new TestDatabase();
  @AutoClose private final TestDatabase tracked = new TestDatabase();

  void compare(Calls calls) throws Exception {
    Connection direct = plain.direct(property);
    Connection through = tracked.connect(property);
    Sql.run(direct, TABLE);
    Sql.run(through, TABLE, "ALTER TABLE e ADD SYSTEM VERSIONING");

    assertThat(transcript(through, calls)).containsExactlyElementsOf(transcript(direct, calls));
    Invariants.check(tracked.direct());
  }

  private List<String> transcript(Connection connection, Calls calls) throws Exception {
    Transcript seen = new Transcript();
    connection.setAutoCommit(autoCommit);
    calls.make(connection, seen);
    connection.setAutoCommit(true);
    seen.add(() -> Sql.rows(connection, "SELECT * FROM e ORDER BY id"));
    return seen.lines();
  }
}
