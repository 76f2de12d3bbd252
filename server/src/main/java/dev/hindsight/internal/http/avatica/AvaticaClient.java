package dev.hindsight.internal.http.avatica;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.http.session.Operations;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Lexer;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.thin.message.ClientStatement;
import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.message.Parameter;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinRequest;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.avatica.AvaticaParameter;
import org.apache.calcite.avatica.ColumnMetaData;
import org.apache.calcite.avatica.ConnectionPropertiesImpl;
import org.apache.calcite.avatica.Meta;
import org.jspecify.annotations.Nullable;

/**
 * The statements of one connection of Avatica's own client, which live as long as its session. Use
 * it only inside {@link ClientSession#serve}.
 */
final class AvaticaClient {
  private static final int MAX_STATEMENTS = 1024;

  private static final class Slot {
    @Nullable String sql;
    int maxRows;
    @Nullable AvaticaResult result;
  }

  private final String id;
  private final Operations operations;
  private final Map<Integer, Slot> statements = new HashMap<>();
  private final ConnectionPropertiesImpl properties;
  private int lastStatement;

  AvaticaClient(String id, Operations operations) throws SQLException {
    this.id = id;
    this.operations = operations;
    properties = new ConnectionPropertiesImpl(operations.connection());
  }

  /** Applies only what has changed: the client sends every property each time. */
  Meta.ConnectionProperties sync(Meta.ConnectionProperties wanted) throws SQLException {
    Connection connection = operations.connection();
    if (Boolean.TRUE.equals(wanted.isAutoCommit())) {
      connection.setAutoCommit(true);
    }
    if (changes(properties.isReadOnly(), wanted.isReadOnly())) {
      connection.setReadOnly(wanted.isReadOnly());
    }
    if (changes(properties.getTransactionIsolation(), wanted.getTransactionIsolation())) {
      connection.setTransactionIsolation(wanted.getTransactionIsolation());
    }
    if (changes(properties.getSchema(), wanted.getSchema())) {
      operations.setSchema(wanted.getSchema());
    }
    if (Boolean.FALSE.equals(wanted.isAutoCommit())) {
      connection.setAutoCommit(false);
    }
    return new ConnectionPropertiesImpl().merge(properties.merge(wanted)).setDirty(false);
  }

  /**
   * The client may not have sent its setAutoCommit(false) yet, in which case everything is
   * committed already.
   */
  void commit() throws SQLException {
    if (!operations.connection().getAutoCommit()) {
      operations.connection().commit();
    }
  }

  void rollback() throws SQLException {
    operations.connection().rollback();
  }

  Meta.StatementHandle createStatement() throws SQLException {
    if (statements.size() >= MAX_STATEMENTS) {
      throw Problem.TOO_LARGE.exception(
          "This connection has " + MAX_STATEMENTS + " open statements. Close some.");
    }
    statements.put(++lastStatement, new Slot());
    return new Meta.StatementHandle(id, lastStatement, null);
  }

  Meta.StatementHandle prepare(String sql, long maxRows) throws SQLException {
    Meta.StatementHandle handle = createStatement();
    Slot slot = slot(handle.id);
    slot.sql = sql;
    slot.maxRows = limit(maxRows);
    handle.signature = describe(sql);
    return handle;
  }

  void closeStatement(int statement) {
    Slot slot = statements.remove(statement);
    if (slot != null) {
      closeResult(slot);
    }
  }

  Meta.MetaResultSet executePlain(int statement, String sql, long maxRows, int firstRows)
      throws SQLException {
    return execute(statement, ClientStatement.plain(sql), List.of(), limit(maxRows), firstRows);
  }

  Meta.MetaResultSet executePrepared(int statement, List<Parameter> parameters, int firstRows)
      throws SQLException {
    return execute(statement, prepared(statement), parameters, slot(statement).maxRows, firstRows);
  }

  List<Long> batchPlain(int statement, List<String> texts) throws SQLException {
    closeResult(slot(statement));
    return operations
        .executions()
        .batch(new ThinRequest.PlainBatch(texts, true, 0), new ArrayList<>())
        .rows();
  }

  List<Long> batchPrepared(int statement, List<List<Parameter>> parameters) throws SQLException {
    return operations
        .executions()
        .batch(new ThinRequest.Batch(prepared(statement), parameters, 0), new ArrayList<>())
        .rows();
  }

  Meta.Frame fetch(int statement, long offset, int rows) throws SQLException {
    AvaticaResult result = slot(statement).result;
    if (result == null) {
      throw Problem.WRONG_CURSOR_STATE.exception(
          "Statement " + statement + " has no result to fetch from.");
    }
    return result.frame(offset, rows, operations.cursors());
  }

  @Nullable Object metadata(String method, @Nullable Object... arguments) throws SQLException {
    return operations.call(new ThinRequest.CallMetadata(method, Arrays.asList(arguments)));
  }

  Meta.MetaResultSet metadataRows(String method, @Nullable Object... arguments)
      throws SQLException {
    int statement = createStatement().id;
    boolean more = false;
    try {
      Meta.MetaResultSet rows =
          open(
              statement,
              (Frame) requireNonNull(metadata(method, arguments)),
              Integer.MAX_VALUE,
              true);
      more = !rows.firstFrame.done;
      return rows;
    } finally {
      // The client never closes the statement behind a metadata result.
      if (!more) {
        closeStatement(statement);
      }
    }
  }

  /** Avatica's client reads only a statement's first result. */
  private Meta.MetaResultSet execute(
      int statement,
      ClientStatement command,
      List<Parameter> parameters,
      int maxRows,
      int firstRows)
      throws SQLException {
    closeResult(slot(statement));
    ThinRequest.Execute request =
        new ThinRequest.Execute(
            command,
            parameters,
            ThinRequest.Expect.ANYTHING,
            new ThinRequest.Limits(maxRows, 0, 0, 0));
    List<ThinReply.Outcome> outcomes =
        operations.executions().execute(request, new ArrayList<>()).outcomes();
    outcomes.stream()
        .skip(1)
        .filter(Frame.class::isInstance)
        .forEach(unread -> operations.cursors().release(((Frame) unread).result()));
    ThinReply.Outcome first = outcomes.isEmpty() ? new ThinReply.Count(0) : outcomes.get(0);
    return first instanceof Frame frame
        ? open(statement, frame, firstRows, false)
        : Meta.MetaResultSet.count(id, statement, ((ThinReply.Count) first).rows());
  }

  private Meta.MetaResultSet open(int statement, Frame first, int rows, boolean ownStatement)
      throws SQLException {
    AvaticaResult result = new AvaticaResult(first, operations.cursors());
    slot(statement).result = result;
    return Meta.MetaResultSet.create(
        id,
        statement,
        ownStatement,
        signature("", result.columns(), List.of()),
        result.frame(0, rows, operations.cursors()));
  }

  /**
   * PostgreSQL cannot describe some statements until it has their values, and its refusal would
   * fail an open transaction. The client needs only the number of parameters.
   */
  private Meta.Signature describe(String sql) throws SQLException {
    if (operations.connection().getAutoCommit() && !operations.inTransaction()) {
      try {
        ThinReply.Description known =
            operations
                .executions()
                .describe(
                    new ThinRequest.Describe(
                        new ClientStatement(sql, ClientStatement.Kind.PREPARED, null), List.of()));
        return signature(
            sql,
            AvaticaResult.columns(requireNonNullElse(known.columns(), List.of())),
            known.parameters());
      } catch (SQLException e) {
        // If the statement is really wrong, executing it will say so.
      }
    }
    ThinReply.ParameterFacts unknown =
        new ThinReply.ParameterFacts(Types.OTHER, "unknown", Object.class.getName(), false);
    return signature(
        sql,
        List.of(),
        Lexer.tokenize(sql, Dialect.PREPARED).stream()
            .filter(token -> token.kind() == Token.Kind.PARAMETER)
            .map(token -> unknown)
            .toList());
  }

  private ClientStatement prepared(int statement) throws SQLException {
    String sql = slot(statement).sql;
    if (sql == null) {
      throw Problem.NO_SUCH_STATEMENT.exception("Statement " + statement + " was not prepared.");
    }
    return new ClientStatement(sql, ClientStatement.Kind.PREPARED, null);
  }

  /**
   * Fails with an ordinary error for an unknown statement. If it got Avatica's own, the client
   * would run the statement again or skip a batch.
   */
  private Slot slot(int statement) throws SQLException {
    Slot slot = statements.get(statement);
    if (slot == null) {
      throw Problem.NO_SUCH_STATEMENT.exception(
          "This connection has no statement " + statement + ".");
    }
    return slot;
  }

  private void closeResult(Slot slot) {
    if (slot.result != null) {
      slot.result.close(operations.cursors());
      slot.result = null;
    }
  }

  private static Meta.Signature signature(
      String sql, List<ColumnMetaData> columns, List<ThinReply.ParameterFacts> parameters) {
    List<AvaticaParameter> described = new ArrayList<>();
    for (ThinReply.ParameterFacts each : parameters) {
      described.add(
          new AvaticaParameter(
              each.signed(),
              0,
              0,
              each.sqlType(),
              each.typeName(),
              each.className(),
              "?" + (described.size() + 1)));
    }
    return Meta.Signature.create(
        columns, sql, described, Meta.CursorFactory.LIST, Meta.StatementType.SELECT);
  }

  private static boolean changes(@Nullable Object now, @Nullable Object wanted) {
    return wanted != null && !wanted.equals(now);
  }

  private static int limit(long maxRows) {
    return (int) Math.max(0, Math.min(maxRows, Integer.MAX_VALUE));
  }
}
