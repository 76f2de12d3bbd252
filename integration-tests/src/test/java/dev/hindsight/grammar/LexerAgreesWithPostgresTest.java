package dev.hindsight.grammar;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Keywords;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Seeded random text, read by the lexer and by PostgreSQL itself, with no driver's parser between.
 */
class LexerAgreesWithPostgresTest {
  private static final List<String> PIECES =
      List.of(
          "'", "'", "''", "\\", "\\'", "\"", "$$", "$a$", "--", "/*", "*/", "\n", " ", ";", "é",
          "😀", "A", "\\n", "\\101", "\\x41", "\\u00e9", "\\0041", "!0041", "'\n'", "?", ",");
  private static final List<List<String>> CONSTANTS =
      List.of(
          List.of("'", "'"),
          List.of("E'", "'"),
          List.of("$a$", "$a$"),
          List.of("$$", "$$"),
          List.of("U&'", "'"),
          List.of("u&'", "' /* c */ UESCAPE '!'"));
  private static final List<List<String>> NAMES =
      List.of(
          List.of("\"", "\""),
          List.of("U&\"", "\""),
          List.of("Xé", ""),
          List.of("é".repeat(30), ""));

  @AutoClose private final TestDatabase database = new TestDatabase();
  private Connection connection;

  @BeforeEach
  void createOracle() throws SQLException {
    connection = database.direct();
    Sql.run(
        connection,
        """
        CREATE FUNCTION answer(query text) RETURNS TABLE (name text, value text) LANGUAGE plpgsql AS $$
        BEGIN
          RETURN QUERY EXECUTE E'SELECT e.* FROM (' || query || E'\\n) q, json_each_text(to_json(q)) e';
        EXCEPTION WHEN OTHERS THEN
          RETURN;
        END $$""");
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onTheNamesAndValuesOfASelectList(boolean standardStrings) throws SQLException {
    Sql.run(
        connection,
        "SET escape_string_warning = off",
        "SET standard_conforming_strings = " + standardStrings);
    PreparedStatement oracle = connection.prepareStatement("SELECT * FROM answer(?)");
    Random random = new Random(7);
    int accepted = 0;
    for (int i = 0; i < 12_000; i++) {
      String query =
          "SELECT "
              + token(random, CONSTANTS)
              + " /*"
              + filler(random)
              + "*/ AS "
              + token(random, NAMES);
      oracle.setString(1, query);
      List<String> expected = new ArrayList<>();
      try (ResultSet rows = oracle.executeQuery()) {
        while (rows.next()) {
          expected.add(rows.getString(1) + "=" + rows.getString(2));
        }
      }
      // With more columns, or an operator, the filler made an expression that only PostgreSQL can
      // evaluate.
      if (expected.size() == 1 && !expected.get(0).startsWith("?column?=")) {
        accepted++;
        assertThat(read(query, Dialect.POSTGRES.withStandardStrings(standardStrings)))
            .as(query)
            .isEqualTo(expected.get(0));
      }
    }
    assertThat(accepted).isGreaterThan(2_000);
  }

  @Test
  void onWhichKeyWordsAreReserved() throws SQLException {
    try (ResultSet words =
        connection
            .createStatement()
            .executeQuery("SELECT word, catcode, quote_ident(word) FROM pg_get_keywords()")) {
      while (words.next()) {
        String word = words.getString(1);
        // Reserved from PostgreSQL 16 only, so it must still do as a name.
        if (!word.equals("system_user")) {
          assertThat(Keywords.isReserved(word))
              .as(word)
              .isEqualTo("RT".contains(words.getString(2)));
        }
        assertThat(Quote.identifier(word)).as(word).isIn(words.getString(3), '"' + word + '"');
      }
    }
  }

  private static String read(String query, Dialect dialect) {
    Tokens tokens = Tokens.of(query, dialect);
    int alias = tokens.skip(2, "as");
    return tokens.size() == alias + 1
        ? tokens.get(alias).value() + "=" + tokens.string(1).orElse("<undecodable>")
        : tokens.size() + " tokens";
  }

  private static String token(Random random, List<List<String>> forms) {
    List<String> form = forms.get(random.nextInt(forms.size()));
    return form.get(0) + filler(random) + form.get(1);
  }

  private static String filler(Random random) {
    StringBuilder text = new StringBuilder();
    random.ints(random.nextInt(4), 0, PIECES.size()).forEach(i -> text.append(PIECES.get(i)));
    return text.toString();
  }
}
