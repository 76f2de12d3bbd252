package dev.hindsight.internal.catalog;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A database that reads its {@link StoredSchema} once, for work that asks often. It keeps only this
 * release's own, which no installation or upgrade changes.
 */
public final class SchemaMemory implements Database {
  private final Database database;
  private Optional<StoredSchema> known = Optional.empty();

  public SchemaMemory(Database database) {
    this.database = database;
  }

  /** For when a client's statement or a rollback may have taken the schema away. */
  public void forget() {
    known = Optional.empty();
  }

  @Override
  public StoredSchema schema() throws SQLException {
    if (known.isPresent()) {
      return known.get();
    }
    StoredSchema schema = database.schema();
    known = Optional.of(schema).filter(StoredSchema::hasRevisionTwo);
    return schema;
  }

  @Override
  public List<Row> query(String sql, @Nullable Object... parameters) throws SQLException {
    return database.query(sql, parameters);
  }

  @Override
  public void execute(String sql) throws SQLException {
    database.execute(sql);
  }

  @Override
  public void warn(String message) {
    database.warn(message);
  }

  @Override
  public void progress(String message) {
    database.progress(message);
  }

  @Override
  public void checkForCancel() throws SQLException {
    database.checkForCancel();
  }

  @Override
  public void ignorePlannerSettings() {
    database.ignorePlannerSettings();
  }
}
