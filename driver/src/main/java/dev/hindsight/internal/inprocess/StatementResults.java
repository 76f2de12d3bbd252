package dev.hindsight.internal.inprocess;

import dev.hindsight.internal.error.pgjdbc.ResultErrors;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a rewritten execution gave, as the client would have seen it from pgjdbc. */
final class StatementResults {
  /** Rows, or else a count. */
  private record Result(@Nullable ResultSet rows, long count) {}

  private static final Result NONE = new Result(null, -1);

  private final List<Result> results = new ArrayList<>();
  private @Nullable ResultSet generatedKeys;
  private int current;

  void add(ResultSet rows) {
    results.add(new Result(rows, -1));
  }

  void add(long count) {
    results.add(new Result(null, count));
  }

  void generatedKeys(ResultSet keys) {
    generatedKeys = keys;
  }

  @Nullable ResultSet generatedKeys() {
    return generatedKeys;
  }

  @Nullable ResultSet rows() {
    return current().rows();
  }

  long count() {
    return current().count();
  }

  /** As {@link Statement#getMoreResults(int)}. */
  boolean next(int mode) throws SQLException {
    int from = mode == Statement.CLOSE_ALL_RESULTS ? 0 : current;
    int to = Math.min(mode == Statement.KEEP_CURRENT_RESULT ? 0 : current + 1, results.size());
    current++;
    for (int i = from; i < to; i++) {
      ResultSet rows = results.get(i).rows();
      if (rows != null) {
        rows.close();
      }
    }
    return rows() != null;
  }

  /** The answer of {@code executeQuery}, with pgjdbc's errors. */
  ResultSet onlyRows() throws SQLException {
    ResultSet rows = rows();
    if (rows == null) {
      throw ResultErrors.noResults();
    }
    if (results.size() > 1) {
      throw ResultErrors.severalResults();
    }
    return rows;
  }

  /** The answer of {@code executeUpdate}, with pgjdbc's errors. */
  long onlyCount() throws SQLException {
    if (results.stream().anyMatch(result -> result.rows() != null)) {
      throw ResultErrors.unexpectedResult();
    }
    return count();
  }

  boolean allClosed() throws SQLException {
    for (Result result : results) {
      if (result.rows() != null && !result.rows().isClosed()) {
        return false;
      }
    }
    return true;
  }

  static int narrow(long count) {
    return count > Integer.MAX_VALUE ? Statement.SUCCESS_NO_INFO : (int) count;
  }

  private Result current() {
    return current < results.size() ? results.get(current) : NONE;
  }
}
