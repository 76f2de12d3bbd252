package dev.hindsight.internal.http.session;

import com.google.protobuf.ByteString;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.ClientStatement;
import dev.hindsight.internal.thin.message.Parameter;
import dev.hindsight.internal.thin.message.ThinRequest;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.postgresql.util.PGobject;

/** Makes and binds the backend's JDBC statements. */
final class JdbcStatements {
  private JdbcStatements() {}

  static Statement create(Connection connection, ClientStatement command) throws SQLException {
    List<String> keys = command.keys();
    return switch (command.kind()) {
      case PLAIN, PLAIN_WITHOUT_ESCAPES -> {
        Statement plain = connection.createStatement();
        plain.setEscapeProcessing(command.kind() == ClientStatement.Kind.PLAIN);
        yield plain;
      }
      case CALLABLE -> connection.prepareCall(command.sql());
      case PREPARED -> {
        if (keys == null) {
          yield connection.prepareStatement(command.sql());
        }
        yield keys.isEmpty()
            ? connection.prepareStatement(command.sql(), Statement.RETURN_GENERATED_KEYS)
            : connection.prepareStatement(command.sql(), keys.toArray(String[]::new));
      }
    };
  }

  static PreparedStatement prepare(Connection connection, ClientStatement command)
      throws SQLException {
    Statement statement = create(connection, command);
    if (statement instanceof PreparedStatement prepared) {
      return prepared;
    }
    statement.close();
    throw Problem.PROTOCOL_VIOLATION.exception("This request is for a prepared statement.");
  }

  /** Executes by the method that the client called, so that it gets that method's errors. */
  static void execute(Statement statement, ThinRequest.Execute request) throws SQLException {
    String sql = request.command().sql();
    List<String> keys = request.command().keys();
    if (statement instanceof PreparedStatement prepared) {
      bind(prepared, request.parameters());
      switch (request.expect()) {
        case ANYTHING -> prepared.execute();
        case ROWS -> prepared.executeQuery();
        case COUNT -> prepared.executeLargeUpdate();
      }
    } else if (keys == null) {
      switch (request.expect()) {
        case ANYTHING -> statement.execute(sql);
        case ROWS -> statement.executeQuery(sql);
        case COUNT -> statement.executeLargeUpdate(sql);
      }
    } else if (keys.isEmpty()) {
      statement.execute(sql, Statement.RETURN_GENERATED_KEYS);
    } else {
      statement.execute(sql, keys.toArray(String[]::new));
    }
  }

  static void bind(PreparedStatement statement, List<Parameter> parameters) throws SQLException {
    statement.clearParameters();
    for (int position = 1; position <= parameters.size(); position++) {
      try {
        bind(statement, position, parameters.get(position - 1));
      } catch (RuntimeException e) {
        // pgjdbc throws these for some conversions. Nothing has run, so the connection is sound.
        throw Problem.INCONVERTIBLE_PARAMETER.exception(
            "Parameter " + position + " cannot be converted to its SQL type.", e);
      }
    }
  }

  private static void bind(PreparedStatement statement, int position, Parameter parameter)
      throws SQLException {
    if (parameter instanceof Parameter.Null none) {
      statement.setNull(position, none.sqlType(), none.typeName());
    } else if (parameter instanceof Parameter.Value plain) {
      statement.setObject(position, unwrapBytes(plain.value()));
    } else if (parameter instanceof Parameter.Cast cast) {
      statement.setObject(position, unwrapBytes(cast.value()), cast.sqlType(), cast.scale());
    } else if (parameter instanceof Parameter.Typed typed) {
      PGobject object = new PGobject();
      object.setType(typed.typeName());
      object.setValue(typed.text());
      statement.setObject(position, object);
    }
  }

  private static Object unwrapBytes(Object value) {
    return value instanceof ByteString bytes ? bytes.toByteArray() : value;
  }
}
