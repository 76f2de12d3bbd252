package dev.hindsight.internal.client;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;

/** A row of {@code hindsight.tables}. */
public record TableStatus(
    Name name,
    Optional<String> history,
    String state,
    Optional<String> reason,
    Optional<String> remedy,
    Optional<String> capture,
    Optional<Instant> coveredSince,
    Optional<Instant> lastSnapshot,
    Optional<Instant> lastGap,
    Optional<String> lastGapCause,
    Optional<Long> historyBytes,
    Optional<Long> versions) {

  public static final String RECORDING = "recording";
  public static final String NEEDS_REPAIR = "needs repair";
  public static final List<String> STATES = List.of(RECORDING, NEEDS_REPAIR, "ended", "untracked");

  private static final String ALL =
      "SELECT *, (parse_ident(table_name))[1] AS schema, (parse_ident(table_name))[2] AS name FROM hindsight.tables";

  /** Every table, or none in a database that holds nothing of Hindsight's. */
  public static List<TableStatus> all(SqlClient client) throws SQLException {
    // If a dump left the schema hindsight out, this creates it again or says why it cannot.
    boolean tracks = !client.query("SHOW SYSTEM VERSIONING", row -> true).isEmpty();
    Optional<List<TableStatus>> tables = ifShown(client);
    if (tables.isEmpty() && tracks) {
      throw Problem.WRONG_STATE.because(
          "the view hindsight.tables needs an upgrade of the schema hindsight, which an earlier release made",
          "That schema's owner upgrades it by setting any option of a tracked table with SET SYSTEM VERSIONING.");
    }
    return tables.orElse(List.of());
  }

  /** None if the database does not have the view. */
  public static Optional<List<TableStatus>> ifShown(SqlClient client) throws SQLException {
    return client.holds("to_regclass('hindsight.tables') IS NULL")
        ? Optional.empty()
        : Optional.of(client.query(ALL, TableStatus::read));
  }

  public boolean isRecording() {
    return state.equals(RECORDING);
  }

  private static TableStatus read(ResultSet row) throws SQLException {
    return new TableStatus(
        Name.of(row.getString("schema"), row.getString("name")),
        text(row, "history_table"),
        row.getString("state"),
        text(row, "reason"),
        text(row, "remedy"),
        text(row, "capture"),
        instant(row, "covered_since"),
        instant(row, "last_snapshot"),
        instant(row, "last_gap"),
        text(row, "last_gap_cause"),
        text(row, "history_bytes").map(Long::valueOf),
        text(row, "versions").map(Long::valueOf));
  }

  private static Optional<String> text(ResultSet row, String column) throws SQLException {
    return Optional.ofNullable(row.getString(column));
  }

  private static Optional<Instant> instant(ResultSet row, String column) throws SQLException {
    return Optional.ofNullable(row.getObject(column, OffsetDateTime.class))
        .map(OffsetDateTime::toInstant);
  }
}
