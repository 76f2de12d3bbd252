package dev.hindsight.internal.ddl;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.VersionColumns;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.recorder.Term;
import java.sql.SQLException;
import java.util.List;

/**
 * A history whose table gets another key, made of columns. Past versions stay as they are, although
 * that key may be missing from them, or not tell them apart.
 */
record KeyChange(
    Database database, Name source, Name history, List<Term> key, VersionColumns versions) {
  private static final String PAST_LACKS_KEYS =
      """
      EXISTS (SELECT FROM (
        SELECT num_nulls(%2$s) > 0 OR lag(%3$s) OVER (PARTITION BY %2$s ORDER BY %3$s, %4$s) > %4$s FROM %1$s
      ) AS version (keyless) WHERE keyless)""";

  private static final String BY_FORMER_KEY =
      "(SELECT later.%s FROM %s AS later WHERE %s ORDER BY %s DESC LIMIT 1)";

  boolean pastLacksKeys() throws SQLException {
    String columns = key.stream().map(term -> term.on("")).collect(joining(", "));
    return database.holds(
        PAST_LACKS_KEYS.formatted(history, columns, versions.ends(""), versions.starts("")));
  }

  /** A row's later versions have the new key, and the former one leads to them. */
  void warn(List<String> formerKey, PastValues past) {
    String sameRow =
        formerKey.stream()
            .map(
                name ->
                    "later.%1$s = %2$s.%1$s"
                        .formatted(Quote.identifier(name), Quote.identifier(source.last())))
            .collect(joining(" AND "));
    String fills =
        key.stream()
            .map(Term::value)
            .filter(column -> past.since(column.name()) > 0 && !past.isLost(column.name()))
            .map(
                column ->
                    PastValues.fillCommand(
                        source,
                        column.name(),
                        BY_FORMER_KEY.formatted(
                            column.quoted(), history, sameRow, versions.starts("later."))))
            .collect(joining("; "));
    database.warn(
        "the key of %s is now (%s), which does not tell its past versions apart. They can still be read, but RESTORE refuses the times that they cover%s"
            .formatted(
                source,
                key.stream().map(Term::value).map(Column::quoted).collect(joining(", ")),
                fills.isEmpty() ? "" : ". To give them their keys, run: " + fills));
  }
}
