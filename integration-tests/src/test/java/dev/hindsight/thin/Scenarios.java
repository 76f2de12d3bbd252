package dev.hindsight.thin;

import static dev.hindsight.testing.Transcript.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** Each scenario runs on pgjdbc and on the thin driver, and must be seen to go the same way. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Scenarios {
  @AutoClose final TestDatabase database = new TestDatabase();

  @BeforeAll
  void makeRoutines() throws SQLException {
    Sql.run(
        database.direct(),
        "CREATE SCHEMA other",
        "CREATE TABLE parent (id int PRIMARY KEY, code text UNIQUE)",
        "CREATE TABLE child (id serial PRIMARY KEY, parent int NOT NULL REFERENCES parent)",
        "CREATE FUNCTION halves(n int, OUT low int, OUT at timestamptz) LANGUAGE sql AS $$SELECT n / 2, TIMESTAMPTZ '2026-01-01 00:00:00.000001+00'$$",
        "CREATE PROCEDURE twice(INOUT n int) LANGUAGE plpgsql AS $$BEGIN n := n * 2; END$$",
        "CREATE FUNCTION numbers() RETURNS refcursor LANGUAGE plpgsql AS $$DECLARE c refcursor; BEGIN OPEN c FOR VALUES (1), (2); RETURN c; END$$",
        "CREATE FUNCTION noisy(n int) RETURNS int LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE 'row %', n USING HINT = 'h'; RETURN n; END$$");
  }

  /** Runs the scenario both ways, each time on a new table e, and returns what was seen. */
  List<String> same(Scenario scenario) throws Exception {
    List<String> expected = run(database.direct(), scenario);
    assertThat(run(database.connect(FrontEnd.THIN), scenario)).containsExactlyElementsOf(expected);
    return expected;
  }

  private static List<String> run(Connection connection, Scenario scenario) throws Exception {
    try (connection) {
      Sql.run(
          connection,
          "DROP TABLE IF EXISTS e",
          "CREATE TABLE e (label text, id serial PRIMARY KEY)");
      Observer observer = new Observer(new ArrayList<>());
      scenario.run(connection, observer);
      return observer.seen();
    }
  }

  interface Scenario {
    void run(Connection connection, Observer see) throws Exception;
  }

  interface Action {
    void run() throws Exception;
  }

  /** What a scenario's calls gave. Each must succeed, unless it names its SQLSTATE or exception. */
  record Observer(List<String> seen) {
    void that(Callable<?> call) {
      that(SUCCESS, call);
    }

    void that(String state, Callable<?> call) {
      String observed = Observed.of(call);
      assertThat(Observed.state(observed)).as(observed).isEqualTo(state);
      seen.add(observed);
    }

    void doing(Action action) {
      doing(SUCCESS, action);
    }

    void doing(String state, Action action) {
      that(
          state,
          () -> {
            action.run();
            return null;
          });
    }
  }
}
