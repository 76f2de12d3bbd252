package dev.hindsight.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.BatchUpdateException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Everything that a client can see of some JDBC calls, as text, so that two drivers can be
 * compared.
 */
public final class Transcript {
  /** The SQLSTATE of a call that does not fail. */
  public static final String SUCCESS = "00000";

  /** A call whose answer or error goes into the transcript. */
  public interface Step {
    Object run() throws Exception;
  }

  private final List<String> lines = new ArrayList<>();

  public List<String> lines() {
    return lines;
  }

  /** Adds the answer of a call that must succeed. */
  public void add(Step step) throws Exception {
    add(SUCCESS, step);
  }

  /** The call must end with this SQLSTATE, or a mistake that fails on both sides would pass. */
  public void add(String state, Step step) throws Exception {
    try {
      Object answer = step.run();
      if (answer instanceof ResultSet rows) {
        describe(rows.getMetaData());
        lines.addAll(Sql.rows(rows));
      } else if (answer instanceof ResultSetMetaData columns) {
        describe(columns);
      } else {
        lines.add(Arrays.deepToString(new Object[] {answer}));
      }
      assertThat(state)
          .as("the SQLSTATE that was expected of a call that succeeded")
          .isEqualTo(SUCCESS);
    } catch (SQLException e) {
      if (!state.equals(e.getSQLState())) {
        throw new AssertionError("Expected SQLSTATE " + state + " but got " + e.getSQLState(), e);
      }
      lines.add(e.getClass().getSimpleName() + " " + e.getSQLState() + " " + e.getMessage());
      if (e instanceof BatchUpdateException batch) {
        lines.add(Arrays.toString(batch.getUpdateCounts()) + " " + batch.getNextException());
      }
    }
  }

  /** Walks an executed statement's results, and then its warnings other than Hindsight's own. */
  public void results(Statement statement) throws Exception {
    do {
      add(statement::getResultSet);
      add(statement::getUpdateCount);
    } while (statement.getMoreResults() || statement.getUpdateCount() != -1);
    for (SQLWarning warning = statement.getWarnings();
        warning != null;
        warning = warning.getNextWarning()) {
      if (!warning.getMessage().contains("was compared whole")) {
        lines.add(warning.getSQLState() + " " + warning.getMessage());
      }
    }
  }

  private void describe(ResultSetMetaData columns) throws SQLException {
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      lines.add(
          List.of(
                  columns.getColumnLabel(i),
                  columns.getColumnTypeName(i),
                  columns.getPrecision(i),
                  columns.getTableName(i),
                  columns.isNullable(i),
                  columns.isAutoIncrement(i))
              .toString());
    }
  }
}
