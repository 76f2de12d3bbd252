package dev.hindsight.internal.outline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Tokens;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandTagTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          (SELECT 1)                      | SELECT              |
          /* first */ Table t             | SELECT              |
          {? = call f()}                  | CALL                |
          START TRANSACTION               | BEGIN               |
          END                             | COMMIT              |
          ABORT                           | ROLLBACK            |
          PREPARE TRANSACTION 'x'         | PREPARE_TRANSACTION |
          PREPARE transaction AS SELECT 1 | PREPARE             | transaction
          EXECUTE "P" (1)                 | EXECUTE             | P
          EXPLAIN ANALYZE EXECUTE p       | EXPLAIN             | p
          CREATE TABLE u AS EXECUTE p     | CREATE              | p
          DEALLOCATE PREPARE p            | DEALLOCATE          | p
          DEALLOCATE "all"                | DEALLOCATE          | all
          DEALLOCATE PREPARE ALL          | DEALLOCATE_ALL      |
          DISCARD ALL                     | DISCARD_ALL         |
          DISCARD TEMP                    | DISCARD             |
          "select" 1                      | NONE                |
          LISTEN c                        | OTHER               |
          CREATE TRIGGER g AFTER INSERT ON t EXECUTE FUNCTION f() | CREATE |
          """)
  void theFirstWordsGiveTheTag(String sql, CommandTag tag, String prepared) throws Exception {
    Outline outline = Outline.of(Tokens.of(sql, Dialect.POSTGRES));

    assertThat(outline.tag()).isEqualTo(tag);
    assertThat(outline.preparedName().orElse(null)).isEqualTo(prepared);
  }
}
