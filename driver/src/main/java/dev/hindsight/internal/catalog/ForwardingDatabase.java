package dev.hindsight.internal.catalog;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes every call on to another database, for a subclass that changes a few. */
public abstract class ForwardingDatabase implements Database {
  private final Database database;

  protected ForwardingDatabase(Database database) {
    this.database = database;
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
