package dev.hindsight.internal.http.session;

import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinReply.ColumnTrait;
import java.sql.ParameterMetaData;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.postgresql.PGResultSetMetaData;

/** Copies JDBC's metadata into records. */
final class JdbcMetadata {
  private JdbcMetadata() {}

  /** What is known of a column without a catalog query. */
  static Frame.Column column(ResultSetMetaData metadata, int i) throws SQLException {
    return new Frame.Column(
        metadata.getColumnLabel(i),
        metadata.getColumnType(i),
        metadata.getColumnClassName(i),
        null,
        Types.OTHER);
  }

  static List<ThinReply.ColumnFacts> of(ResultSetMetaData metadata) throws SQLException {
    PGResultSetMetaData base = metadata.unwrap(PGResultSetMetaData.class);
    List<ThinReply.ColumnFacts> columns = new ArrayList<>();
    for (int i = 1; i <= metadata.getColumnCount(); i++) {
      columns.add(
          new ThinReply.ColumnFacts(
              column(metadata, i),
              metadata.getColumnTypeName(i),
              base.getBaseSchemaName(i),
              base.getBaseTableName(i),
              base.getBaseColumnName(i),
              metadata.getPrecision(i),
              metadata.getScale(i),
              metadata.getColumnDisplaySize(i),
              metadata.isNullable(i),
              traits(metadata, i)));
    }
    return columns;
  }

  private static Set<ColumnTrait> traits(ResultSetMetaData metadata, int i) throws SQLException {
    Set<ColumnTrait> traits = EnumSet.noneOf(ColumnTrait.class);
    for (ColumnTrait trait : ColumnTrait.values()) {
      boolean holds =
          switch (trait) {
            case AUTO_INCREMENT -> metadata.isAutoIncrement(i);
            case CASE_SENSITIVE -> metadata.isCaseSensitive(i);
            case CURRENCY -> metadata.isCurrency(i);
            case SIGNED -> metadata.isSigned(i);
          };
      if (holds) {
        traits.add(trait);
      }
    }
    return traits;
  }

  static List<ThinReply.ParameterFacts> of(ParameterMetaData metadata) throws SQLException {
    List<ThinReply.ParameterFacts> parameters = new ArrayList<>();
    for (int i = 1; i <= metadata.getParameterCount(); i++) {
      parameters.add(
          new ThinReply.ParameterFacts(
              metadata.getParameterType(i),
              requireNonNullElse(metadata.getParameterTypeName(i), "unknown"),
              metadata.getParameterClassName(i),
              metadata.isSigned(i)));
    }
    return parameters;
  }
}
