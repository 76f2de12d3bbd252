package dev.hindsight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Cli;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Program;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code hindsight track} and {@code untrack}, as a deploy script runs them. */
@Tag("slow")
class TrackCommandTest {
  private static final String PERIODS = "SELECT count(*) FROM hindsight.periods";
  private static final String TRACKED =
      "SELECT source_name, options ->> 'retention' FROM hindsight.tracking WHERE ended_at IS NULL ORDER BY 1";

  @AutoClose private final TestDatabase database = new TestDatabase();
  private final Connection direct = database.direct();

  TrackCommandTest() throws SQLException {
    Sql.run(
        direct,
        "CREATE SCHEMA app",
        "CREATE TABLE app.users (id int PRIMARY KEY, password_hash text)",
        "CREATE TABLE app.sessions (id int PRIMARY KEY)",
        "CREATE TABLE app.keyless (a int)");
  }

  @Test
  void aSchemaGetsTheOptionsOfTheLastRunAndARepeatedRunChangesNothing() throws SQLException {
    String[] track = {
      "track", "app", "--except", "sessions", "--with", "exclude_cols=password_hash"
    };
    Program.Result first = run(track);
    assertThat(first.code()).as(first.err()).isZero();
    assertThat(first.out().lines())
        .containsExactly(
            "app.keyless   passed over  it has no primary key, and no unique constraint on NOT NULL columns",
            "app.sessions  left out     the option except names it",
            "app.users     tracked      app_history.users");
    assertThat(run(track).out()).contains("app.users     unchanged");
    assertThat(Sql.value(direct, PERIODS)).isEqualTo("1");

    assertThat(run("track", "app", "--require-all").code()).isEqualTo(1);
    assertThat(run("untrack", "app.keyless").code()).isZero();
    assertThat(run("track", "app", "--require-all", "--with", "retention=1 year").code()).isZero();

    Sql.run(
        direct,
        "CREATE TABLE app.direct (id int PRIMARY KEY)",
        "INSERT INTO app.direct VALUES (1)");
    assertThat(run("snapshot").out()).containsPattern("app.direct +1 +0 +0");
    assertThat(Sql.rows(direct, TRACKED)).containsExactly("app.direct|1 year", "app.users|1 year");

    assertThat(run("untrack", "--schema", "app").out()).contains("app.users   untracked");
    assertThat(run("untrack", "app")).isEqualTo(new Program.Result(0, "app is not tracked.\n", ""));
    assertThat(Sql.rows(direct, TRACKED)).isEmpty();
  }

  @Test
  void aTableThatFailsDoesNotStopTheOthers() throws SQLException {
    Program.Result partly = run("track", "app.keyless", "app.users", "--with", "retention=1 year");
    assertThat(partly.code()).isEqualTo(1);
    assertThat(partly.err()).contains("app.keyless has no primary key");
    assertThat(partly.out()).isEqualTo("app.users  tracked      app.users_snapshot\n");

    assertThat(run("track", "app.users", "--with", "retention=1 year").out()).contains("unchanged");
    assertThat(Sql.value(direct, PERIODS)).isEqualTo("1");
    assertThat(run("track", "app.users", "--with", "retention=2 years").out()).contains("changed");
    assertThat(Sql.rows(direct, TRACKED)).containsExactly("app.users|2 years");
  }

  @Test
  void aMistakeOrADryRunChangesNothing() throws SQLException {
    Sql.run(direct, "CREATE TABLE public.app (id int PRIMARY KEY)");
    assertRefused("there is no table or schema app.usres", "track", "app.users", "app.usres");
    assertRefused("both a table and a schema", "track", "app");
    assertRefused("Did you mean sessions?", "track", "--schema", "app", "--except", "sesions");
    assertRefused("Did you mean retention?", "track", "app.users", "--with", "retenton=1 day");
    assertRefused("given twice", "track", "app.users", "--with", "a=1", "--with", "a=2");
    assertRefused("OPTION=VALUE", "track", "app.users", "--with", "retention");
    assertRefused("at least one", "untrack");
    assertThat(run("track", "--schema", "app", "--except", "sessions", "--dry-run").out())
        .isEqualTo(
            "ALTER SCHEMA app ADD SYSTEM VERSIONING IF NOT EXISTS WITH (\"except\" = 'sessions');\n");
    assertThat(Sql.value(direct, "SELECT to_regnamespace('hindsight')")).isEqualTo("null");
  }

  private void assertRefused(String cause, String... arguments) {
    Program.Result result = run(arguments);
    assertThat(result.err()).contains(cause);
    assertThat(result.code()).isEqualTo(2);
  }

  private Program.Result run(String... arguments) {
    return Cli.run(
        Stream.concat(
                Stream.of(arguments),
                Stream.of("--user", "postgres", "--url", FrontEnd.IN_PROCESS.url(database.name())))
            .toArray(String[]::new));
  }
}
