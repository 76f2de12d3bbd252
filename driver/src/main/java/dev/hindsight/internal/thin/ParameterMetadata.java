package dev.hindsight.internal.thin;

import dev.hindsight.internal.thin.message.ThinReply;
import java.sql.ParameterMetaData;
import java.sql.SQLException;
import java.util.List;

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

  public int getParameterType(int number) throws SQLException {
    return at(parameters, number).sqlType();
  }

  public String getParameterTypeName(int number) throws SQLException {
    return at(parameters, number).typeName();
  }

  public String getParameterClassName(int number) throws SQLException {
    return at(parameters, number).className();
  }

  public boolean isSigned(int number) throws SQLException {
    return at(parameters, number).signed();
  }

  public int getParameterMode(int number) throws SQLException {
    return forEvery(number, ParameterMetaData.parameterModeIn);
  }

  public int isNullable(int number) throws SQLException {
    return forEvery(number, ParameterMetaData.parameterNullableUnknown);
  }

  public int getPrecision(int number) throws SQLException {
    return forEvery(number, 0);
  }

  public int getScale(int number) throws SQLException {
    return forEvery(number, 0);
  }

  /** PostgreSQL describes a parameter by its type alone, so other answers are the same for all. */
  private int forEvery(int number, int answer) throws SQLException {
    at(parameters, number);
    return answer;
  }
}
