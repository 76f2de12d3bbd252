package dev.hindsight.internal.inprocess;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.catalog.Database.Work;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.outline.Outline;
import java.lang.reflect.Method;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A client's prepared or callable statement. It is planned at each execution, not when prepared.
 */
final class PreparedStatementWrapper extends StatementWrapper {
  /** Reads the description of a statement. */
  private interface Describer<T> {
    @Nullable T describe(PreparedStatement statement) throws SQLException;
  }

  private final PreparedStatement raw;
  private final String sql;
  private final GeneratedKeys keys;
  private final BoundParameters bindings = new BoundParameters();
  private final List<BoundParameters> batch = new ArrayList<>();
  private final boolean keepsBindings;
  private @Nullable Script script;
  private int batchSize;

  PreparedStatementWrapper(
      ConnectionWrapper connection,
      PreparedStatement raw,
      Class<? extends PreparedStatement> type,
      String sql,
      GeneratedKeys keys)
      throws SQLException {
    super(connection, raw, type);
    this.raw = raw;
    this.sql = sql;
    this.keys = keys;
    try {
      script = connection.link().script(sql, true, true);
    } catch (HindsightException reportedAtExecution) {
      // As PostgreSQL's own syntax errors are.
      script = null;
    }
    this.keepsBindings = script != null && script.mayBeRewritten();
  }

  public void clearParameters() throws SQLException {
    raw.clearParameters();
    bindings.clear();
  }

  public void addBatch() throws SQLException {
    checkOpen();
    batchSize++;
    if (keepsBindings) {
      batch.add(bindings.snapshot());
    } else {
      raw.addBatch();
    }
  }

  @Override
  public void clearBatch() throws SQLException {
    super.clearBatch();
    batch.clear();
    batchSize = 0;
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    List<BoundParameters> rows = List.copyOf(batch);
    int size = batchSize;
    batch.clear();
    batchSize = 0;
    Work<long[]> asWritten =
        () -> {
          for (BoundParameters row : rows) {
            bindings.overwritten();
            row.replay(raw, 0, Integer.MAX_VALUE);
            raw.addBatch();
          }
          return raw.executeLargeBatch();
        };
    return runBatch(
        keys,
        size,
        execution ->
            Optional.of(
                size == 0 ? asWritten.run() : execution.asBatch().run(script(), rows, asWritten)));
  }

  public @Nullable ResultSetMetaData getMetaData() throws SQLException {
    ResultSet rows = getResultSet();
    return rows != null && !rows.isClosed()
        ? rows.getMetaData()
        : describe(PreparedStatement::getMetaData);
  }

  public @Nullable ParameterMetaData getParameterMetaData() throws SQLException {
    return describe(PreparedStatement::getParameterMetaData);
  }

  @Override
  @Nullable Object forward(Method method, @Nullable Object[] arguments) throws SQLException {
    if (keepsBindings && BoundParameters.isSetter(method)) {
      bindings.set(raw, method, arguments);
      return null;
    }
    if (!EXECUTES.contains(method.getName()) || arguments.length > 0) {
      // pgjdbc refuses the methods that take other SQL.
      return seal(invoke(raw, method, arguments));
    }
    Work<Object> asWritten =
        () -> {
          bindings.restore(raw);
          return requireNonNull(invoke(raw, method, arguments));
        };
    return execute(method, keys, execution -> execution.script(script(), bindings, asWritten));
  }

  /** PostgreSQL can describe the client's own text unless it holds Hindsight's syntax. */
  private <T> @Nullable T describe(Describer<T> describer) throws SQLException {
    List<String> statements = new ArrayList<>();
    List<Outline> outlines = script().outlines();
    if (outlines.stream().noneMatch(Outline::hasOwnSyntax)) {
      return describer.describe(raw);
    }
    for (Outline outline : outlines) {
      statements.add(
          link().locked(() -> link().session().sqlFor(outline.withoutWrites()).orElse("--")));
    }
    try (PreparedStatement rewritten = keys.prepare(link().raw(), String.join(";", statements))) {
      bindings.replayForDescribing(rewritten);
      return describer.describe(rewritten);
    }
  }

  /** Where a string ends can change with standard_conforming_strings. */
  private Script script() throws SQLException {
    if (script == null || !script.isIn(link().raw().getStandardConformingStrings())) {
      script = link().script(sql, true, true);
    }
    return script;
  }
}
