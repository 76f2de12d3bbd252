package dev.hindsight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.maintenance.Progress;
import dev.hindsight.testing.Cli;
import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Program;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** hindsight snapshot, verify and log. */
@Timeout(60)
@Tag("slow")
class HistoryCommandsTest {
  private final TestDatabase database = new TestDatabase();
  private FrontEnd frontEnd = FrontEnd.IN_PROCESS;

  @AfterEach
  void drop() throws SQLException {
    database.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_PROCESS", "THIN"})
  void verifyFindsWhatSnapshotThenRecords(FrontEnd frontEnd) throws Exception {
    this.frontEnd = frontEnd;
    trackTwoTables();
    assertThat(run("verify"))
        .isEqualTo(new Program.Result(0, "public.\"Tags\": sound\npublic.t: sound\n", ""));
    Sql.run(
        database.direct(),
        "INSERT INTO t SELECT generate_series(100, 202)",
        "UPDATE t SET v = 'b' WHERE id = 1",
        "DELETE FROM t WHERE id IN (2, 3)",
        "INSERT INTO \"Tags\" VALUES (E'\\u001b[2J\\u009b')");

    Program.Result found = run("verify");
    assertThat(found.code()).isEqualTo(1);
    assertThat(found.out())
        .contains(
            "public.t: not sound\n",
            ": 103\n",
            "    and 3 more\n",
            ": 2\n    2\n    3\n",
            "    \\u001b[2J\\u009b\n");
    String printed = run("verify", "Tags", "--json").out();
    assertThat(printed).doesNotContain("\u001b", "\u009b");
    JsonNode json = new ObjectMapper().readTree(printed);
    assertThat(json.get("status").asText()).isEqualTo("findings");
    assertThat(json.at("/tables/0/table").asText()).isEqualTo("public.\"Tags\"");
    assertThat(json.at("/tables/0/findings/0/total").asInt()).isEqualTo(1);
    assertThat(json.at("/tables/0/findings/0/keys/0").asText()).isEqualTo("\u001b[2J\u009b");

    String counts =
        """
        table          inserted   changed   deleted
        public."Tags"         1         0         0
        public.t            103         1         2
        """;
    assertThat(run("snapshot", "--dry-run").out()).isEqualTo(counts);
    assertThat(run("snapshot")).isEqualTo(new Program.Result(0, counts, ""));
    assertThat(run("snapshot", "T").out())
        .endsWith("deleted\npublic.t         0         0         0\n");
    assertThat(run("verify").code()).isZero();
  }

  @Test
  void aTableThatFailsDoesNotHideTheOthers() throws Exception {
    assertThat(run("snapshot").err()).contains("No table");
    trackTwoTables();
    String reader = database.name() + "_reader";
    Sql.run(
        database.direct(),
        "INSERT INTO \"Tags\" VALUES ('x'), ('x')",
        "INSERT INTO t VALUES (4)",
        "CREATE TABLE untracked ()",
        "CREATE ROLE " + reader + " LOGIN",
        "GRANT SELECT ON t TO " + reader);

    Program.Result snapshot = run("snapshot");
    assertThat(snapshot.code()).isEqualTo(1);
    assertThat(snapshot.err()).contains("public.\"Tags\": ERROR: duplicate key");
    assertThat(snapshot.out()).containsPattern("public.t +1 +0 +0");

    Program.Result partial = run("snapshot", "--user", reader);
    assertThat(partial.out()).contains("public.t").doesNotContain("Tags");
    assertThat(partial.err()).contains("public.\"Tags\" is left out");
    Program.Result verify = run("verify", "--user", reader);
    assertThat(verify.code()).isEqualTo(2);
    assertThat(verify.out())
        .contains("public.\"Tags\": could not be checked\n", "public.t: sound\n");

    assertCannotRun(run("snapshot", "t", "untracked"), "public.untracked is not tracked");
    assertCannotRun(run("snapshot", "t; DROP TABLE t"), "there is no table t; DROP TABLE t");
    Program.Result missing = run("verify", "missing", "--json");
    assertCannotRun(missing, "there is no table missing");
    assertThat(new ObjectMapper().readTree(missing.out()).get("status").asText())
        .isEqualTo("unchecked");
  }

  @ParameterizedTest
  @EnumSource(names = {"IN_PROCESS", "THIN"})
  void logTellsWhoChangedDeletedAndRevivedARow(FrontEnd frontEnd) throws Exception {
    this.frontEnd = frontEnd;
    Sql.run(
        database.connect(),
        "CREATE TABLE t (id int PRIMARY KEY, note text, paid boolean)",
        "INSERT INTO t VALUES (-1, NULL, false), (2, 'other', false)",
        "ALTER TABLE t ADD SYSTEM VERSIONING WITH (track_actor = 'true')",
        "SET hindsight.actor = 'ada'",
        "UPDATE t SET note = 'NULL', paid = true",
        "UPDATE t SET note = E'it''s\\n\\u001b[2J'",
        "SET hindsight.actor = 'bo'",
        "DELETE FROM t",
        "INSERT INTO t VALUES (-1, 'back', false)");

    assertThat(timeless(run("log", "t", "-1")))
        .isEqualTo(
            """
            public.t (id) = (-1), times in UTC

            TIME+00  inserted again by bo (role postgres)
                id: -1
                note: 'back'
                paid: false

            TIME+00  deleted by bo (role postgres)

            TIME+00  updated by ada (role postgres)
                note: 'NULL' -> 'it''s\\u000a\\u001b[2J'

            TIME+00  updated by ada (role postgres)
                note: NULL -> 'NULL'
                paid: false -> true

            TIME+00  first recorded by role postgres
                id: -1
                note: NULL
                paid: false
            """);
    assertThat(timeless(run("log", "t", "2", "-n", "1")))
        .endsWith("UTC\n\nTIME+00  deleted by bo (role postgres)\n");
    assertThat(run("log", "t", "2", "--color=always").out())
        .contains("paid: \u001b[31mfalse\u001b[0m -> \u001b[32mtrue\u001b[0m")
        .doesNotContain("\u001b[2J");
    assertThat(run("log", "t", "3"))
        .isEqualTo(new Program.Result(1, "", "hindsight: public.t (id) = (3) has no history.\n"));
    assertCannotRun(run("log", "t", "1' OR true --"), "invalid input syntax for type integer");
    assertThat(run("log", "t", "one").err())
        .contains("integer: \"one\"", "the key of public.t, which is (id)")
        .doesNotContain("Position");
    assertCannotRun(run("log", "t", "1", "2"), "the key of public.t is (id)");
  }

  @Test
  void logFollowsAnExpressionKeyAndDbtsSettings() throws Exception {
    Sql.run(
        database.connect(),
        "CREATE TABLE t (code text, n int, v int, at timestamp)",
        "INSERT INTO t VALUES ('A?', 1, 10, '2024-01-01'), ('A?', 2, 99, '2024-01-01')",
        """
        ALTER TABLE t ADD SYSTEM VERSIONING WITH (
          unique_key = 'lower(code), n', strategy = 'timestamp', updated_at = 'at', time_zone = 'Asia/Tokyo',
          hard_deletes = 'new_record', dbt_valid_to_current = '9999-12-31',
          dbt_valid_from = '"From"', dbt_valid_to = 'until', dbt_is_deleted = 'gone')""",
        "UPDATE t SET v = 11, at = '2024-01-02' WHERE n = 1",
        "DELETE FROM t WHERE n = 2");

    String story =
        """
        public.t (lower(code), n) = (a?, 1), times in Asia/Tokyo

        2024-01-02 00:00:00  updated
            v: 10 -> 11
            at: '2024-01-01 00:00:00' -> '2024-01-02 00:00:00'

        2024-01-01 00:00:00  first recorded
            code: 'A?'
            n: 1
            v: 10
            at: '2024-01-01 00:00:00'
        """;
    assertThat(run("log", "t", "a?", "1")).isEqualTo(new Program.Result(0, story, ""));
    assertThat(run("log", "t", "a?|1").out()).isEqualTo(story);
    assertThat(run("log", "t", "a?, 1").out()).isEqualTo(story);
    assertThat(timeless(run("log", "t", "a?", "2")))
        .contains("Tokyo\n\nTIME  deleted\n\nTIME  first recorded\n");
  }

  @Test
  void progressIsOneLineThatIsErased() {
    StringWriter terminal = new StringWriter();
    try (Progress progress = new Progress(new PrintWriter(terminal), true)) {
      progress.expect(2);
      progress.start(Name.of("app", "a\nb"));
    }
    assertThat(terminal.toString())
        .startsWith("\r\u001b[K[1/2] app.\"a\\u000ab\" ")
        .endsWith("s\r\u001b[K");
  }

  private void trackTwoTables() throws SQLException {
    try (Connection connection = database.connect()) {
      Sql.run(
          connection,
          "CREATE TABLE t (id int PRIMARY KEY, v text)",
          "INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'a')",
          "CREATE TABLE \"Tags\" (tag text)",
          "ALTER TABLE t ADD SYSTEM VERSIONING",
          "ALTER TABLE \"Tags\" ADD SYSTEM VERSIONING WITH (unique_key = 'tag')");
    }
  }

  private Program.Result run(String... arguments) {
    Stream<String> login =
        Stream.of(arguments).anyMatch("--user"::equals)
            ? Stream.of()
            : Stream.of("--user=postgres");
    return Cli.run(
        Stream.of(Stream.of(arguments), login, Stream.of("--url=" + frontEnd.url(database.name())))
            .flatMap(part -> part)
            .toArray(String[]::new));
  }

  private static String timeless(Program.Result result) {
    assertThat(result.err()).isEmpty();
    return result.out().replaceAll("(?m)^\\d{4}-\\d\\d-\\d\\d [\\d:.]+", "TIME");
  }

  private static void assertCannotRun(Program.Result result, String message) {
    assertThat(result.err()).contains(message);
    assertThat(result.code()).isEqualTo(2);
  }
}
