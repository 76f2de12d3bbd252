package dev.hindsight.internal.thin;

import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinReply.ColumnTrait;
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

  public String getColumnLabel(int number) throws SQLException {
    return at(columns, number).label();
  }

  public String getColumnName(int number) throws SQLException {
    return getColumnLabel(number);
  }

  public int getColumnType(int number) throws SQLException {
    return at(columns, number).sqlType();
  }

  public String getColumnClassName(int number) throws SQLException {
    return at(columns, number).className();
  }

  public String getColumnTypeName(int number) throws SQLException {
    return facts(number).typeName();
  }

  public String getTableName(int number) throws SQLException {
    return facts(number).baseTable();
  }

  public String getBaseTableName(int number) throws SQLException {
    return facts(number).baseTable();
  }

  public String getBaseSchemaName(int number) throws SQLException {
    return facts(number).baseSchema();
  }

  public String getBaseColumnName(int number) throws SQLException {
    return facts(number).baseColumn();
  }

  public int getPrecision(int number) throws SQLException {
    return facts(number).precision();
  }

  public int getScale(int number) throws SQLException {
    return facts(number).scale();
  }

  public int getColumnDisplaySize(int number) throws SQLException {
    return facts(number).displaySize();
  }

  public int isNullable(int number) throws SQLException {
    return facts(number).nullable();
  }

  public boolean isAutoIncrement(int number) throws SQLException {
    return facts(number).has(ColumnTrait.AUTO_INCREMENT);
  }

  public boolean isCaseSensitive(int number) throws SQLException {
    return facts(number).has(ColumnTrait.CASE_SENSITIVE);
  }

  public boolean isCurrency(int number) throws SQLException {
    return facts(number).has(ColumnTrait.CURRENCY);
  }

  public boolean isSigned(int number) throws SQLException {
    return facts(number).has(ColumnTrait.SIGNED);
  }

  public String getSchemaName(int number) throws SQLException {
    return forEvery(number, "");
  }

  public String getCatalogName(int number) throws SQLException {
    return forEvery(number, "");
  }

  public boolean isSearchable(int number) throws SQLException {
    return forEvery(number, true);
  }

  public boolean isWritable(int number) throws SQLException {
    return forEvery(number, true);
  }

  public boolean isReadOnly(int number) throws SQLException {
    return forEvery(number, false);
  }

  public boolean isDefinitelyWritable(int number) throws SQLException {
    return forEvery(number, false);
  }

  public int getFormat(int number) throws SQLException {
    return forEvery(number, 0);
  }

  /** An answer that pgjdbc gives for every column. */
  private <T> T forEvery(int number, T answer) throws SQLException {
    at(columns, number);
    return answer;
  }

  private ThinReply.ColumnFacts facts(int number) throws SQLException {
    at(columns, number);
    if (facts == null) {
      facts = source.describe();
    }
    return at(facts, number);
  }
}
