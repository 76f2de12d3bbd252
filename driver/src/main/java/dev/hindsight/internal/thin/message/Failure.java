package dev.hindsight.internal.thin.message;

import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.error.Problem;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLWarning;
import org.postgresql.util.ServerErrorMessage;

/**
 * An exception or a warning, without its stack trace.
 *
 * @param fields what PostgreSQL reported, laid out as in its ErrorResponse message
 * @param counts a failed batch's update counts
 * @param cause the statement error behind a failed batch
 */
public record Failure(
    String message,
    @Nullable String state,
    @Nullable String fields,
    @Nullable List<Long> counts,
    @Nullable Failure cause) {

  public static Failure of(SQLException e) {
    ServerErrorMessage report = null;
    if (e instanceof PSQLException error) {
      report = error.getServerErrorMessage();
    } else if (e instanceof PSQLWarning warning) {
      report = warning.getServerErrorMessage();
    }
    List<Long> counts = null;
    Failure cause = null;
    if (e instanceof BatchUpdateException batch) {
      counts = Arrays.stream(batch.getLargeUpdateCounts()).boxed().toList();
      cause = e.getNextException() == null ? null : of(e.getNextException());
    }
    String fields = report == null ? null : fields(report);
    return new Failure(
        requireNonNullElse(e.getMessage(), ""), e.getSQLState(), fields, counts, cause);
  }

  /** Lists a chain of warnings. */
  public static List<Failure> ofWarnings(@Nullable SQLWarning first) {
    List<Failure> warnings = new ArrayList<>();
    for (SQLWarning warning = first; warning != null; warning = warning.getNextWarning()) {
      warnings.add(of(warning));
    }
    return warnings;
  }

  public SQLException toException() {
    if (counts != null) {
      long[] done = counts.stream().mapToLong(Long::longValue).toArray();
      SQLException next = cause == null ? null : cause.toException();
      SQLException batch = new BatchUpdateException(message, state, 0, done, next);
      batch.setNextException(next);
      return batch;
    }
    if (fields == null && Problem.NOT_SUPPORTED.sqlState().equals(state)) {
      return new SQLFeatureNotSupportedException(message, state);
    }
    return new Relayed(message, state, fields == null ? null : new ServerErrorMessage(fields));
  }

  public SQLWarning toWarning() {
    return fields == null
        ? new SQLWarning(message, state)
        : new PSQLWarning(new ServerErrorMessage(fields));
  }

  private static String fields(ServerErrorMessage report) {
    return field('S', report.getSeverity())
        + field('C', report.getSQLState())
        + field('M', report.getMessage())
        + field('D', report.getDetail())
        + field('H', report.getHint())
        + field('P', report.getPosition())
        + field('p', report.getInternalPosition())
        + field('q', report.getInternalQuery())
        + field('W', report.getWhere())
        + field('s', report.getSchema())
        + field('t', report.getTable())
        + field('c', report.getColumn())
        + field('d', report.getDatatype())
        + field('n', report.getConstraint())
        + field('F', report.getFile())
        + field('L', report.getLine())
        + field('R', report.getRoutine());
  }

  private static String field(char code, @Nullable String value) {
    return value == null ? "" : code + value + '\0';
  }

  private static String field(char code, int value) {
    return value == 0 ? "" : field(code, Integer.toString(value));
  }

  /**
   * A PSQLException, which applications look for, with a state that pgjdbc may have no name for.
   */
  private static final class Relayed extends PSQLException {
    private final @Nullable String state;
    private final @Nullable ServerErrorMessage report;

    Relayed(String message, @Nullable String state, @Nullable ServerErrorMessage report) {
      super(message, null);
      this.state = state;
      this.report = report;
    }

    @Override
    public @Nullable String getSQLState() {
      return state;
    }

    @Override
    public @Nullable ServerErrorMessage getServerErrorMessage() {
      return report;
    }
  }
}
