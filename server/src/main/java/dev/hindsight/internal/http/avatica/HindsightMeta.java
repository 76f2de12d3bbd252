package dev.hindsight.internal.http.avatica;

import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.Parameter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.avatica.MetaImpl;
import org.apache.calcite.avatica.QueryState;
import org.apache.calcite.avatica.proto.Requests;
import org.apache.calcite.avatica.remote.ProtobufMeta;
import org.apache.calcite.avatica.remote.TypedValue;
import org.jspecify.annotations.Nullable;

/**
 * Avatica's view of the server, made for one request. It never reports a connection, a statement or
 * a result as missing, because Avatica's client answers that by quietly doing the work again.
 */
final class HindsightMeta extends MetaImpl implements ProtobufMeta {
  /** Carries an error through Meta, whose methods cannot throw one. */
  static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final SQLException error;

    Refusal(SQLException error) {
      super(error);
      this.error = error;
    }
  }

  private final AvaticaClients connections;
  private final String database;
  private final String peer;

  HindsightMeta(AvaticaClients connections, String database, String peer) {
    super(null);
    this.connections = connections;
    this.database = database;
    this.peer = peer;
  }

  @Override
  public void openConnection(ConnectionHandle handle, @Nullable Map<String, String> info) {
    try {
      connections.open(text(handle.id), database, requireNonNullElse(info, Map.of()), peer);
    } catch (SQLException e) {
      throw new Refusal(e);
    }
  }

  @Override
  public void closeConnection(ConnectionHandle handle) {
    connections.close(text(handle.id));
  }

  @Override
  public ConnectionProperties connectionSync(ConnectionHandle handle, ConnectionProperties wanted) {
    return on(handle.id, connection -> connection.sync(wanted));
  }

  @Override
  public void commit(ConnectionHandle handle) {
    run(handle.id, AvaticaClient::commit);
  }

  @Override
  public void rollback(ConnectionHandle handle) {
    run(handle.id, AvaticaClient::rollback);
  }

  @Override
  public StatementHandle createStatement(ConnectionHandle handle) {
    return on(handle.id, AvaticaClient::createStatement);
  }

  @Override
  public StatementHandle prepare(ConnectionHandle handle, String sql, long maxRows) {
    return on(handle.id, connection -> connection.prepare(text(sql), maxRows));
  }

  @Override
  public void closeStatement(StatementHandle handle) {
    if (connections.isOpen(text(handle.connectionId))) {
      run(handle.connectionId, connection -> connection.closeStatement(handle.id));
    }
  }

  @Override
  @Deprecated
  @SuppressWarnings("InlineMeSuggester") // Meta requires it, and nothing calls it.
  public ExecuteResult prepareAndExecute(
      StatementHandle handle, String sql, long maxRows, PrepareCallback callback) {
    return prepareAndExecute(handle, sql, maxRows, 0, callback);
  }

  @Override
  public ExecuteResult prepareAndExecute(
      StatementHandle handle, String sql, long maxRows, int firstRows, PrepareCallback callback) {
    MetaResultSet result =
        on(
            handle.connectionId,
            connection -> connection.executePlain(handle.id, text(sql), maxRows, firstRows));
    return new ExecuteResult(List.of(result));
  }

  @Override
  @Deprecated
  @SuppressWarnings("InlineMeSuggester") // Meta requires it, and nothing calls it.
  public ExecuteResult execute(StatementHandle handle, List<TypedValue> values, long maxRows) {
    return execute(handle, values, 0);
  }

  @Override
  public ExecuteResult execute(StatementHandle handle, List<TypedValue> values, int firstRows) {
    MetaResultSet result =
        on(
            handle.connectionId,
            connection ->
                connection.executePrepared(handle.id, AvaticaValues.parameters(values), firstRows));
    return new ExecuteResult(List.of(result));
  }

  @Override
  public ExecuteBatchResult prepareAndExecuteBatch(StatementHandle handle, List<String> texts) {
    return counts(on(handle.connectionId, connection -> connection.batchPlain(handle.id, texts)));
  }

  @Override
  public ExecuteBatchResult executeBatch(StatementHandle handle, List<List<TypedValue>> rows) {
    return counts(
        on(
            handle.connectionId,
            connection -> {
              List<List<Parameter>> parameters = new ArrayList<>();
              for (List<TypedValue> row : rows) {
                parameters.add(AvaticaValues.parameters(row));
              }
              return connection.batchPrepared(handle.id, parameters);
            }));
  }

  @Override
  public ExecuteBatchResult executeBatchProtobuf(
      StatementHandle handle, List<Requests.UpdateBatch> rows) {
    return executeBatch(
        handle,
        rows.stream()
            .map(
                row ->
                    row.getParameterValuesList().stream()
                        .map(
                            value -> value.getImplicitlyNull() ? null : TypedValue.fromProto(value))
                        .toList())
            .toList());
  }

  @Override
  public Frame fetch(StatementHandle handle, long offset, int rows) {
    return on(handle.connectionId, connection -> connection.fetch(handle.id, offset, rows));
  }

  @Override
  public boolean syncResults(StatementHandle handle, QueryState state, long offset) {
    throw new Refusal(
        Problem.NOT_SUPPORTED.exception(
            "A result is never rebuilt, because that would run its statement again."));
  }

  @Override
  public Map<DatabaseProperty, Object> getDatabaseProperties(ConnectionHandle handle) {
    return on(
        handle.id,
        connection -> {
          Map<DatabaseProperty, Object> properties = new EnumMap<>(DatabaseProperty.class);
          for (DatabaseProperty property : DatabaseProperty.values()) {
            properties.put(
                property,
                property.isJdbc
                    ? connection.metadata(property.method.getName())
                    : property.defaultValue);
          }
          return properties;
        });
  }

  @Override
  public MetaResultSet getTables(
      ConnectionHandle handle, String catalog, Pat schema, Pat table, List<String> types) {
    return on(
        handle.id,
        connection -> connection.metadataRows("getTables", catalog, schema.s, table.s, types));
  }

  @Override
  public MetaResultSet getColumns(
      ConnectionHandle handle, String catalog, Pat schema, Pat table, Pat column) {
    return on(
        handle.id,
        connection -> connection.metadataRows("getColumns", catalog, schema.s, table.s, column.s));
  }

  @Override
  public MetaResultSet getSchemas(ConnectionHandle handle, String catalog, Pat schema) {
    return on(handle.id, connection -> connection.metadataRows("getSchemas", catalog, schema.s));
  }

  @Override
  public MetaResultSet getCatalogs(ConnectionHandle handle) {
    return on(handle.id, connection -> connection.metadataRows("getCatalogs"));
  }

  @Override
  public MetaResultSet getTableTypes(ConnectionHandle handle) {
    return on(handle.id, connection -> connection.metadataRows("getTableTypes"));
  }

  @Override
  public MetaResultSet getTypeInfo(ConnectionHandle handle) {
    return on(handle.id, connection -> connection.metadataRows("getTypeInfo"));
  }

  private interface Action {
    void run(AvaticaClient connection) throws SQLException;
  }

  private void run(String id, Action action) {
    on(
        id,
        connection -> {
          action.run(connection);
          return connection;
        });
  }

  private <T> T on(String id, AvaticaClients.Work<T> work) {
    try {
      return connections.serve(text(id), work);
    } catch (SQLException e) {
      throw new Refusal(e);
    }
  }

  /** Avatica reads an empty field as null. */
  private static String text(@Nullable String field) {
    return requireNonNullElse(field, "");
  }

  private static ExecuteBatchResult counts(List<Long> counts) {
    return new ExecuteBatchResult(counts.stream().mapToLong(Long::longValue).toArray());
  }
}
