package dev.hindsight.regression;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a statement sees that Hindsight uses its session too. Each names the request, and the whole
 * of both answers.
 */
enum SideEffect {
  PREPARED_STATEMENTS(
      "select count.*pg_prepared_statements.*",
      "T .*\nD t\nC SELECT 1\nZ I",
      "T .*\nD f\nC SELECT 1\nZ I",
      "`pg_prepared_statements`"),
  OPEN_BLOCK(
      "select .*",
      "(T [^\n]*\n)?E [^\n]*C=25001\0M=[^\n]* cannot be executed from a function[^\n]*\nZ I",
      "(T [^\n]*\n)?E [^\n]*C=25001\0M=[^\n]* cannot run inside a transaction block[^\n]*\nZ I",
      "it cannot run inside a transaction block"),
  RESERVED_PREFIX(
      "set plpgsql\\..*", "C SET\nZ I", "E [^\n]*C=42602[^\n]*\nZ I", "has loaded PL/pgSQL"),
  LOADED_ALREADY(
      "load 'plpgsql'.*",
      "N [^\n]*C=42602[^\n]*\nC LOAD\nZ I",
      "C LOAD\nZ I",
      "has loaded PL/pgSQL"),
  COUNTS_AFTER_DROP(
      "select pg_stat_get_xact_tuples_inserted\\(<oid>\\);",
      "T .*\nD 0\nC SELECT 1\nZ T",
      "T .*\nD 1\nC SELECT 1\nZ T",
      "still count the rows of a table that it has dropped");

  private final Pattern request;
  private final Pattern direct;
  private final Pattern through;
  private final String documentedAs;

  SideEffect(String request, String direct, String through, String documentedAs) {
    this.request = Pattern.compile(request, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    this.direct = Pattern.compile(direct);
    this.through = Pattern.compile(through);
    this.documentedAs = documentedAs;
  }

  static boolean explains(String request, List<String> direct, List<String> through) {
    return Stream.of(values())
        .anyMatch(
            effect ->
                effect.request.matcher(request).matches()
                    && effect.direct.matcher(String.join("\n", direct)).matches()
                    && effect.through.matcher(String.join("\n", through)).matches());
  }

  /** The words with which docs/guarantees.md allows it. */
  String documentedAs() {
    return documentedAs;
  }
}
