package dev.hindsight.internal.outline;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Limits;
import dev.hindsight.internal.lexer.Statements;
import dev.hindsight.internal.lexer.Tokens;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each text repeats something so often that reading it takes about a second at most, where a pass
 * over the text for each repetition would take many minutes.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LimitsTest {
  private static final int MANY = 300_000;

  static Stream<Arguments> longTexts() {
    return Stream.of(
        argumentSet("WITH entries", "WITH " + list("c# AS (TABLE t#)", ",") + " SELECT", MANY),
        argumentSet("set operations", list("TABLE t#", " UNION "), MANY),
        argumentSet("joins", "SELECT FROM t JOIN " + list("t# ON true", " JOIN "), MANY + 1),
        argumentSet(
            "row locks", "SELECT FROM " + list("t#", ",") + list(" FOR UPDATE OF t#", ""), MANY),
        argumentSet("parentheses in an expression", "SELECT " + nest("(", "TABLE t", ")"), 1),
        argumentSet("parentheses around a query", "SELECT FROM " + nest("(", "TABLE t", ")"), 1),
        argumentSet("parentheses around a join", "SELECT FROM " + nest("(", "a JOIN b", ")"), 2),
        argumentSet("comments in comments", nest("/* ", "", "*/ ") + "TABLE t", 1),
        argumentSet("signs", "SELECT 1 " + "+-".repeat(MANY) + "1 FROM t", 1),
        argumentSet("lines of a string", "SELECT " + "'a'\n".repeat(MANY) + "FROM t", 1),
        argumentSet("dollar tags", "SELECT $$" + list("$a#", "") + " $$ FROM t", 1),
        argumentSet("labels", "SELECT " + list("# select", ",") + " FROM t", 1),
        argumentSet("a stammer", "INSERT INTO t ".repeat(MANY), 1),
        argumentSet("statements", "TABLE t;".repeat(MANY), MANY),
        argumentSet(
            "an INSERT of 10 MB",
            "INSERT INTO t VALUES " + list("(#, 'some text', now(), 1.5)", ","),
            1));
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("longTexts")
  void aLongTextIsReadToItsEnd(String text, int tables) throws HindsightException {
    Limits.check(text, Dialect.POSTGRES);
    int found = 0;
    for (Tokens statement : Statements.split(text, Dialect.POSTGRES)) {
      Outline outline = Outline.of(statement);
      found += outline.tables().size();
      assertThat(
              outline.scopes().stream().allMatch(scope -> !outline.scopesWithin(scope).isEmpty()))
          .isTrue();
    }
    assertThat(found).isEqualTo(tables);
  }

  @Tag("slow")
  @Test
  void manyOperatorsAreKeptFromBeingPlaceholders() {
    assertThat(Dialect.PREPARED.escapeOperators("a ? ".repeat(MANY * 5)).length())
        .isEqualTo(MANY * 25);
  }

  @Test
  @Tag("slow")
  void aSyntaxErrorIsFoundInALongTextOfHindsightsOwn() {
    assertRefused(
        "42601",
        "line 1, column 38",
        () -> outline("RESTORE TABLE t TO SYSTEM_TIME 'now'" + " SYSTEM_TIME CASE".repeat(MANY)));
    assertRefused(
        "42601",
        "line " + (MANY + 1) + ",",
        () -> outline("SELECT " + "1,\n".repeat(MANY) + "1 FROM t FOR SYSTEM_TIME AS 1"));
  }

  @Tag("slow")
  @Test
  void tooManyTokensAreRefusedButAsLongAStringIsNot() throws HindsightException {
    String commas = ",".repeat(Limits.MAX_TOKENS);
    Limits.check(commas + " ", Dialect.POSTGRES);
    Limits.check("SELECT '" + commas + "'", Dialect.POSTGRES);
    assertRefused("54000", "16777216 tokens", () -> Limits.check(commas + ",", Dialect.POSTGRES));
  }

  @Test
  @Tag("slow")
  void tooManyCharactersAreRefused() {
    String text = " ".repeat(Limits.MAX_CHARACTERS + 1);
    assertRefused("54000", "268435456 characters", () -> Limits.check(text, Dialect.POSTGRES));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT (                             | )
          SELECT FROM (                        | ) s
          SELECT UNION SELECT FROM (           | ) s
          WITH c AS (                          | ) SELECT
          WITH c AS (VALUES (1)) SELECT FROM ( | ) s
          SELECT FROM t FOR SYSTEM_TIME AS OF (| )
          """)
  void eachQueryInsideAnotherIsOneLevel(String open, String close) throws HindsightException {
    int around = Limits.MAX_NESTING - 1;
    String deepest = open.repeat(around) + "SELECT" + close.repeat(around);
    assertThat(outline(deepest).scopes()).hasSizeGreaterThanOrEqualTo(Limits.MAX_NESTING);
    assertRefused("54001", "more than 400 deep", () -> outline(open + deepest + close));
  }

  @Test
  void parenthesesInAnExpressionAreNoLevels() throws HindsightException {
    assertThat(outline("SELECT " + nest("(", "1", ")")).scopes()).hasSize(1);
  }

  @Test
  @Tag("slow")
  void everyKindOfNestingIsRefusedBeforeTheStackOverflows() {
    Stream.of(
            nest("SELECT (", "1", ")"),
            nest("SELECT FROM (", "SELECT", ") s"),
            nest("WITH c AS (", "SELECT", ") SELECT"),
            "SELECT FROM " + nest("(a JOIN ", "b", " ON true)"),
            nest("SELECT FROM t FOR SYSTEM_TIME AS OF (", "1", ")"))
        .forEach(text -> assertRefused("54001", "more than 400 deep", () -> outline(text)));
  }

  @Test
  void tooManyTemporalTablesInOneFromAreRefused() throws HindsightException {
    String query = "SELECT FROM a" + ", t FOR SYSTEM_TIME ALL".repeat(Limits.MAX_TEMPORAL_TABLES);
    assertThat(outline(query + " UNION " + query).temporalTables()).hasSize(2_000);
    assertRefused(
        "54001", "more than 1000 tables", () -> outline(query + ", t FOR SYSTEM_TIME ALL"));
  }

  private static void assertRefused(String state, String words, ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(
            HindsightException.class, error -> assertThat(error.getSQLState()).isEqualTo(state));
  }

  private static Outline outline(String text) throws HindsightException {
    return Outline.of(Tokens.of(text, Dialect.POSTGRES));
  }

  private static String list(String form, String separator) {
    return IntStream.range(0, MANY)
        .mapToObj(i -> form.replace("#", String.valueOf(i)))
        .collect(joining(separator));
  }

  private static String nest(String open, String core, String close) {
    return open.repeat(MANY) + core + close.repeat(MANY);
  }
}
