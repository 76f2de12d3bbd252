package dev.hindsight.regression;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The errors that Hindsight may give where PostgreSQL gives none. */
enum Refusal {
  KEY("2350[25]", "(NULL|duplicate) key in .*", "A NULL or duplicate key in a tracked table"),
  FORCED_SECURITY(
      "42501", ".* forces row-level security on its owner.*", "`FORCE ROW LEVEL SECURITY`"),
  SYSTEM_SCHEMA("42809", "pg_catalog\\..* cannot have system versioning", "into `pg_catalog`"),
  HISTORY_STAYS(
      "2BP01",
      "cannot drop schema [^\n]*(\ntable \\S+_snapshot depends on schema \\S+)+",
      "keeps its schema and its owner from being dropped"),
  LOST_KEY(
      "2BP01",
      "the system versioning of .* depends on .* as its unique_key.*",
      "leave a tracked table without its key");

  private final Pattern error;
  private final String documentedAs;

  Refusal(String state, String message, String documentedAs) {
    this.error = Pattern.compile(state + " " + message, Pattern.DOTALL);
    this.documentedAs = documentedAs;
  }

  static Optional<Refusal> of(Message error) {
    String text = error.field('C') + " " + text(error);
    return Stream.of(values()).filter(known -> known.error.matcher(text).matches()).findFirst();
  }

  static String text(Message error) {
    return (error.field('M') + "\n" + error.field('D')).strip();
  }

  /** The words with which docs/guarantees.md allows it. */
  String documentedAs() {
    return documentedAs;
  }
}
