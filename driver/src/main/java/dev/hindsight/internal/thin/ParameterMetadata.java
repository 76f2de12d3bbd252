package dev.hindsight.internal.thin;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.thin.message.ThinReply;
import java.lang.reflect.Method;
import java.sql.ParameterMetaData;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A prepared statement's parameters, as PostgreSQL typed them. */
final class ParameterMetadata extends Facade {
  private final List<ThinReply.ParameterFacts> parameters;

  ParameterMetadata(List<ThinReply.ParameterFacts> parameters) {
    super(ParameterMetaData.class);
    this.parameters = parameters;
  }

  @Override
  void checkOpen() {}

  public int getParameterCount() {
    return parameters.size();
  }

  /** The rest of the interface, each of whose methods takes a parameter's number. */
  @Override
  @Nullable Object undeclared(Method method, @Nullable Object[] arguments) throws SQLException {
    ThinReply.ParameterFacts parameter = at(parameters, (Integer) requireNonNull(arguments[0]));
    return switch (method.getName()) {
      case "getParameterType" -> parameter.sqlType();
      case "getParameterTypeName" -> parameter.typeName();
      case "getParameterClassName" -> parameter.className();
      case "isSigned" -> parameter.signed();
      // PostgreSQL describes a parameter by its type alone.
      case "getParameterMode" -> ParameterMetaData.parameterModeIn;
      case "isNullable" -> ParameterMetaData.parameterNullableUnknown;
      case "getPrecision", "getScale" -> 0;
      default -> super.undeclared(method, arguments);
    };
  }
}
