package dev.hindsight.internal.thin;

import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.message.ThinReply;
import java.lang.reflect.Method;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGResultSetMetaData;

/**
 * A result's metadata. Labels and JDBC types come with the rows; the rest costs PostgreSQL a
 * catalog query, so it is fetched when first wanted.
 */
final class ColumnMetadata extends Facade {
  interface Source {
    List<ThinReply.ColumnFacts> describe() throws SQLException;
  }

  private final List<Frame.Column> columns;
  private final Source source;
  private @Nullable List<ThinReply.ColumnFacts> facts;

  ColumnMetadata(List<Frame.Column> columns, Source source) {
    super(ResultSetMetaData.class, PGResultSetMetaData.class);
    this.columns = columns;
    this.source = source;
  }

  @Override
  void checkOpen() {}

  public int getColumnCount() {
    return columns.size();
  }

  /** The rest of both interfaces, each of whose methods takes a column's number. */
  @Override
  @Nullable Object undeclared(Method method, @Nullable Object[] arguments) throws SQLException {
    int number = (Integer) requireNonNull(arguments[0]);
    Frame.Column column = at(columns, number);
    return switch (method.getName()) {
      case "getColumnLabel", "getColumnName" -> column.label();
      case "getColumnType" -> column.sqlType();
      case "getColumnClassName" -> column.className();
      case "getColumnTypeName" -> facts(number).typeName();
      case "getTableName", "getBaseTableName" -> facts(number).baseTable();
      case "getBaseSchemaName" -> facts(number).baseSchema();
      case "getBaseColumnName" -> facts(number).baseColumn();
      case "getPrecision" -> facts(number).precision();
      case "getScale" -> facts(number).scale();
      case "getColumnDisplaySize" -> facts(number).displaySize();
      case "isNullable" -> facts(number).nullable();
      case "isAutoIncrement" -> facts(number).autoIncrement();
      case "isCaseSensitive" -> facts(number).caseSensitive();
      case "isCurrency" -> facts(number).currency();
      case "isSigned" -> facts(number).signed();
      // pgjdbc gives these for every column.
      case "getSchemaName", "getCatalogName" -> "";
      case "isSearchable", "isWritable" -> true;
      case "isReadOnly", "isDefinitelyWritable" -> false;
      case "getFormat" -> 0;
      default -> super.undeclared(method, arguments);
    };
  }

  private ThinReply.ColumnFacts facts(int number) throws SQLException {
    if (facts == null) {
      facts = source.describe();
    }
    return at(facts, number);
  }
}
