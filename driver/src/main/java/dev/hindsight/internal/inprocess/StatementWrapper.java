package dev.hindsight.internal.inprocess;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.catalog.Database.Work;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;
import org.postgresql.jdbc.PgStatement;

/** A client's {@link Statement}. Its results are pgjdbc's own unless the SQL was rewritten. */
class StatementWrapper extends JdbcWrapper {
  /** What an execution does once it has a request. It gives an answer if the SQL ran as written. */
  interface Body {
    Optional<Object> run(Execution execution) throws SQLException;
  }

  static final Set<String> EXECUTES =
      Set.of("execute", "executeQuery", "executeUpdate", "executeLargeUpdate");

  private final ConnectionWrapper connection;
  private final SessionLink link;
  private final PgStatement raw;
  private final RewrittenStatements rewrittenStatements;
  private final List<String> batch = new ArrayList<>();
  private @Nullable StatementResults results;
  private @Nullable ResultSetWrapper lastResult;
  private boolean escapes = true;
  private volatile boolean executing;

  StatementWrapper(ConnectionWrapper connection, Statement raw, Class<? extends Statement> type) {
    super(raw, type, PGStatement.class);
    this.connection = connection;
    this.link = connection.link();
    this.raw = (PgStatement) raw;
    this.rewrittenStatements = new RewrittenStatements(link.raw(), this.raw);
  }

  public Connection getConnection() throws SQLException {
    checkOpen();
    return connection.as(Connection.class);
  }

  public void setEscapeProcessing(boolean enable) throws SQLException {
    raw.setEscapeProcessing(enable);
    escapes = enable;
  }

  public void setPrepareThreshold(int threshold) throws SQLException {
    raw.setPrepareThreshold(link.backend().isPooled() ? 0 : threshold);
  }

  public void setUseServerPrepare(boolean wanted) throws SQLException {
    setPrepareThreshold(wanted ? 1 : 0);
  }

  public void addBatch(String sql) throws SQLException {
    raw.addBatch(sql);
    batch.add(sql);
  }

  public void clearBatch() throws SQLException {
    raw.clearBatch();
    batch.clear();
  }

  public int[] executeBatch() throws SQLException {
    return Arrays.stream(executeLargeBatch()).mapToInt(StatementResults::narrow).toArray();
  }

  public long[] executeLargeBatch() throws SQLException {
    List<String> entries = List.copyOf(batch);
    batch.clear();
    return runBatch(
        GeneratedKeys.NONE,
        entries.size(),
        execution -> {
          List<Script> scripts = new ArrayList<>();
          for (String sql : entries) {
            Script entry = link.script(sql, false, escapes);
            scripts.add(entry.pieces().isEmpty() ? link.script("--", false, false) : entry);
          }
          return Optional.of(execution.asBatch().run(scripts, raw::executeLargeBatch));
        });
  }

  public @Nullable ResultSet getResultSet() throws SQLException {
    checkOpen();
    return results != null ? results.rows() : (ResultSet) seal(raw.getResultSet());
  }

  public ResultSet getGeneratedKeys() throws SQLException {
    checkOpen();
    ResultSet keys = results == null ? null : results.generatedKeys();
    return keys != null ? keys : (ResultSet) requireNonNull(seal(raw.getGeneratedKeys()));
  }

  public int getUpdateCount() throws SQLException {
    return StatementResults.narrow(getLargeUpdateCount());
  }

  public long getLargeUpdateCount() throws SQLException {
    checkOpen();
    return results != null ? results.count() : raw.getLargeUpdateCount();
  }

  public boolean getMoreResults() throws SQLException {
    return getMoreResults(Statement.CLOSE_ALL_RESULTS);
  }

  public boolean getMoreResults(int mode) throws SQLException {
    checkOpen();
    return results != null ? results.next(mode) : raw.getMoreResults(mode);
  }

  public void cancel() throws SQLException {
    raw.cancel();
    if (executing) {
      link.backend().cancel();
    }
  }

  public void close() throws SQLException {
    cancel();
    results = null;
    try {
      rewrittenStatements.close();
    } finally {
      raw.close();
    }
  }

  @Override
  @Nullable Object forward(Method method, @Nullable Object[] arguments) throws SQLException {
    if (!EXECUTES.contains(method.getName())) {
      return super.forward(method, arguments);
    }
    String sql = (String) requireNonNull(arguments[0]);
    Optional<GeneratedKeys> keys =
        arguments.length == 1
            ? Optional.of(GeneratedKeys.NONE)
            : GeneratedKeys.of(method.getParameterTypes()[1], arguments[1]);
    if (keys.isEmpty()) {
      return rejectKeys(method, arguments);
    }
    Work<Object> asWritten = () -> requireNonNull(invoke(raw, method, arguments));
    return execute(
        method,
        keys.get(),
        execution -> execution.script(link.script(sql, false, escapes), null, asWritten));
  }

  /**
   * pgjdbc takes a null array of column indexes for no keys in some methods, and refuses others.
   */
  private @Nullable Object rejectKeys(Method method, @Nullable Object[] arguments)
      throws SQLException {
    invoke(raw, method, new @Nullable Object[] {"", arguments[1]});
    return forward(method, new Object[] {requireNonNull(arguments[0]), noKeys(method)});
  }

  private static Object noKeys(Method method) {
    return method.getParameterTypes()[1] == int.class ? Statement.NO_GENERATED_KEYS : new int[0];
  }

  @Override
  @Nullable Object seal(@Nullable Object value) throws SQLException {
    if (!(value instanceof ResultSet rows)) {
      return connection.seal(value);
    }
    if (lastResult == null || !lastResult.standsFor(rows)) {
      lastResult = new ResultSetWrapper(connection, this, rows, false);
    }
    return lastResult.as(ResultSet.class);
  }

  /** Executes, and gives what the JDBC method returns. */
  final @Nullable Object execute(Method method, GeneratedKeys keys, Body body) throws SQLException {
    StatementResults rewritten = new StatementResults();
    Optional<Object> answer = run(keys, rewritten, body);
    if (answer.isPresent()) {
      return seal(answer.get());
    }
    results = rewritten;
    Class<?> type = method.getReturnType();
    if (type == ResultSet.class) {
      return rewritten.onlyRows();
    }
    if (type == boolean.class) {
      return rewritten.rows() != null;
    }
    // Once it is asked for keys, pgjdbc no longer minds rows.
    long count =
        keys.wanted() && method.getParameterCount() > 1 ? rewritten.count() : rewritten.onlyCount();
    return type == int.class ? (Object) StatementResults.narrow(count) : (Object) count;
  }

  final long[] runBatch(GeneratedKeys keys, int size, Body body) throws SQLException {
    StatementResults rewritten = new StatementResults();
    try {
      long[] counts = (long[]) run(keys, rewritten, body).orElseThrow();
      results = rewritten;
      return counts;
    } catch (SQLException e) {
      throw PgjdbcErrors.asBatchFailure(e, size);
    } finally {
      if (!raw.isClosed()) {
        raw.clearBatch();
      }
    }
  }

  /** Wraps a result of rewritten SQL. */
  final ResultSet result(ResultSet rows, boolean hidesLastColumn) throws SQLException {
    return new ResultSetWrapper(connection, this, rows, hidesLastColumn).as(ResultSet.class);
  }

  final void resultClosed() throws SQLException {
    if (results != null && !executing && raw.isCloseOnCompletion() && results.allClosed()) {
      close();
    }
  }

  final PgStatement raw() {
    return raw;
  }

  final RewrittenStatements rewrittenStatements() {
    return rewrittenStatements;
  }

  final SessionLink link() {
    return link;
  }

  private Optional<Object> run(GeneratedKeys keys, StatementResults rewritten, Body body)
      throws SQLException {
    int timeout = raw.getQueryTimeout();
    results = null;
    rewrittenStatements.release();
    ResultSet previous = raw.getResultSet();
    if (previous != null && !raw.isCloseOnCompletion()) {
      previous.close();
    }
    raw.clearWarnings();
    try {
      return link.request(
          timeout,
          raw::addWarning,
          request -> {
            executing = true;
            return body.run(new Execution(link, request, this, keys, rewritten));
          });
    } catch (SQLException | RuntimeException e) {
      rewrittenStatements.close();
      throw e;
    } finally {
      executing = false;
    }
  }

  final void checkOpen() throws SQLException {
    raw.getMaxRows();
  }
}
