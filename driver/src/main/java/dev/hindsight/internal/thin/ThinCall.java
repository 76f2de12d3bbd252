package dev.hindsight.internal.thin;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.error.Rethrown;
import dev.hindsight.internal.thin.message.ClientStatement;
import dev.hindsight.internal.thin.message.Parameter;
import dev.hindsight.internal.thin.message.ThinRequest.Expect;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A call of a function or a procedure. PostgreSQL returns the OUT parameters as one row. */
final class ThinCall extends ThinPrepared {
  /** PostgreSQL leaves an argument of this type out when it looks a function up. */
  private static final Parameter OUT = new Parameter.Null(Types.OTHER, "void");

  private final NavigableSet<Integer> outputs = new TreeSet<>();
  private @Nullable ResultSet row;

  ThinCall(ThinConnection connection, String sql, ResultKind kind) {
    super(
        CallableStatement.class,
        connection,
        new ClientStatement(sql, ClientStatement.Kind.CALLABLE, null),
        kind);
  }

  public void registerOutParameter(int position, int type) throws SQLException {
    checkPosition(position);
    outputs.add(position);
  }

  public void registerOutParameter(int position, int type, int scale) throws SQLException {
    registerOutParameter(position, type);
  }

  public void registerOutParameter(int position, int type, String typeName) throws SQLException {
    registerOutParameter(position, type);
  }

  @Override
  public long executeLargeUpdate() throws SQLException {
    execute();
    return Math.max(0, getLargeUpdateCount());
  }

  @Override
  boolean run(ClientStatement statement, List<Parameter> given, Expect expect) throws SQLException {
    row = null;
    if (outputs.isEmpty()) {
      return super.run(statement, given, expect);
    }
    List<Parameter> parameters = new ArrayList<>(given);
    while (parameters.size() < outputs.last()) {
      parameters.add(new Parameter.Unset());
    }
    for (int position : outputs) {
      if (parameters.get(position - 1) instanceof Parameter.Unset) {
        parameters.set(position - 1, OUT);
      }
    }
    super.run(statement, parameters, Expect.ANYTHING);
    ResultSet rows = getResultSet();
    if (rows == null || !rows.next()) {
      throw Problem.NO_DATA.exception("The call returned nothing for its OUT parameters.");
    }
    int returned = rows.getMetaData().getColumnCount();
    if (returned != outputs.size()) {
      throw Problem.SYNTAX.exception(
          "The call returned %d values, but %d OUT parameters are registered."
              .formatted(returned, outputs.size()));
    }
    hideResults();
    row = rows;
    if (expect == Expect.ROWS) {
      throw Problem.NO_DATA.exception("The call returned OUT parameters, and no result set.");
    }
    return false;
  }

  public boolean wasNull() throws SQLException {
    return row().wasNull();
  }

  /** Each getter is the row's getter of the same name. */
  @Override
  @Nullable Object undeclared(Method method, @Nullable Object[] arguments) throws SQLException {
    if (!method.getName().startsWith("get")
        || arguments.length == 0
        || !(arguments[0] instanceof Integer position)) {
      return super.undeclared(method, arguments);
    }
    if (!outputs.contains(position)) {
      throw Problem.INVALID_ARGUMENT.exception(
          "Parameter " + position + " is not registered as OUT.");
    }
    arguments[0] = outputs.headSet(position, true).size();
    try {
      return ResultSet.class
          .getMethod(method.getName(), method.getParameterTypes())
          .invoke(row(), arguments);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof SQLException cause ? cause : Rethrown.asSqlException(e);
    }
  }

  private ResultSet row() throws SQLException {
    if (row == null) {
      throw Problem.NO_DATA.exception("The call has not been executed.");
    }
    return row;
  }
}
