package dev.hindsight.internal.error.pgjdbc;

import dev.hindsight.internal.error.Problem;
import java.util.stream.Stream;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLState;

/** The errors that pgjdbc would have raised itself, had the statement not been rewritten. */
public final class ResultErrors {
  private ResultErrors() {}

  public static PSQLException noResults() {
    return of(Problem.NO_DATA, "No results were returned by the query.");
  }

  public static PSQLException severalResults() {
    return of(Problem.TOO_MANY_RESULTS, "Multiple ResultSets were returned by the query.");
  }

  public static PSQLException unexpectedResult() {
    return of(Problem.TOO_MANY_RESULTS, "A result was returned when none was expected.");
  }

  public static PSQLException noSuchColumn(String label) {
    return of(
        Problem.NO_SUCH_COLUMN,
        "The column name %s was not found in this ResultSet.".formatted(label));
  }

  public static PSQLException columnOutOfRange(int index, int columns) {
    return of(
        Problem.INVALID_ARGUMENT,
        "The column index is out of range: %s, number of columns: %s.".formatted(index, columns));
  }

  private static PSQLException of(Problem problem, String message) {
    PSQLState state =
        Stream.of(PSQLState.values())
            .filter(each -> each.getState().equals(problem.sqlState()))
            .findFirst()
            .orElseThrow();
    return new PSQLException(message, state);
  }
}
