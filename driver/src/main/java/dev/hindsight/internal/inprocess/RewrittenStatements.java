package dev.hindsight.internal.inprocess;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.jdbc.PgConnection;
import org.postgresql.jdbc.PgStatement;

/**
 * The statements that run rewritten SQL for one of the client's, with its settings. They stay open
 * until its next execution, which uses the first prepared one again if the SQL is the same.
 */
final class RewrittenStatements {
  /** Who reads a rewritten statement's rows, and how. */
  enum Reader {
    /** The client, by a cursor if it asked for one. */
    CLIENT,
    /** The client, but a cursor would not outlive Hindsight's own transaction. */
    CLIENT_AT_ONCE,
    /** Hindsight, for a count, so the client's limits do not apply. */
    HINDSIGHT
  }

  private record Kept(String sql, GeneratedKeys keys, PreparedStatement statement) {}

  private final PgConnection connection;
  private final PgStatement client;
  private final List<Statement> others = new ArrayList<>();
  private @Nullable Kept kept;
  private boolean keptInUse;

  RewrittenStatements(PgConnection connection, PgStatement client) {
    this.connection = connection;
    this.client = client;
  }

  Statement create(Reader reader) throws SQLException {
    Statement statement =
        connection.createStatement(
            client.getResultSetType(),
            client.getResultSetConcurrency(),
            client.getResultSetHoldability());
    others.add(statement);
    statement.setEscapeProcessing(false);
    return configure(statement, reader);
  }

  PreparedStatement prepare(String sql, GeneratedKeys keys, Reader reader) throws SQLException {
    if (keptInUse) {
      PreparedStatement statement = prepareAnew(sql, keys);
      others.add(statement);
      return configure(statement, reader);
    }
    if (kept == null || !kept.sql().equals(sql) || !kept.keys().equals(keys)) {
      closeKept();
      kept = new Kept(sql, keys, prepareAnew(sql, keys));
    }
    keptInUse = true;
    return configure(kept.statement(), reader);
  }

  /** Ends an execution's use of them, and closes its rows. */
  void release() throws SQLException {
    for (Statement statement : others) {
      statement.close();
    }
    others.clear();
    if (keptInUse && kept != null) {
      keptInUse = false;
      if (kept.keys().wanted()) {
        // pgjdbc leaves generated keys open until the statement closes or runs again.
        kept.statement().getGeneratedKeys().close();
      }
      kept.statement().getMoreResults(Statement.CLOSE_ALL_RESULTS);
      kept.statement().clearBatch();
    }
  }

  void close() throws SQLException {
    closeKept();
    release();
  }

  private void closeKept() throws SQLException {
    Kept old = kept;
    kept = null;
    keptInUse = false;
    if (old != null) {
      old.statement().close();
    }
  }

  private PreparedStatement prepareAnew(String sql, GeneratedKeys keys) throws SQLException {
    return keys.wanted()
        ? keys.prepare(connection, sql)
        : connection.prepareStatement(
            sql,
            client.getResultSetType(),
            client.getResultSetConcurrency(),
            client.getResultSetHoldability());
  }

  private <T extends Statement> T configure(T statement, Reader reader) throws SQLException {
    PgStatement rewritten = (PgStatement) statement;
    rewritten.setFetchSize(reader == Reader.CLIENT ? client.getFetchSize() : 0);
    rewritten.setMaxRows(reader == Reader.HINDSIGHT ? 0 : client.getMaxRows());
    rewritten.setFetchDirection(client.getFetchDirection());
    rewritten.setAdaptiveFetch(client.getAdaptiveFetch());
    rewritten.setMaxFieldSize(client.getMaxFieldSize());
    rewritten.setQueryTimeoutMs(client.getQueryTimeoutMs());
    if (rewritten.getPrepareThreshold() != client.getPrepareThreshold()) {
      rewritten.setPrepareThreshold(client.getPrepareThreshold());
    }
    return statement;
  }
}
