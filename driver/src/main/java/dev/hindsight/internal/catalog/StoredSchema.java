package dev.hindsight.internal.catalog;

import java.sql.SQLException;

/**
 * Which release's schema {@code hindsight} a database has.
 *
 * @param revision of format 2's shared functions
 */
public record StoredSchema(StoredFormat format, int revision) {
  public static final int REVISION = 0;

  public static StoredSchema of(Database database) throws SQLException {
    return of(database.query("SELECT " + StoredFormat.COLUMN).get(0));
  }

  static StoredSchema of(Row row) {
    return new StoredSchema(StoredFormat.of(row), 0);
  }

  /** Whether the schema's owner can upgrade it. */
  public boolean isOutdated() {
    return format != StoredFormat.NONE && (format == StoredFormat.ONE || revision < REVISION);
  }

  public StoredNames names() {
    return format == StoredFormat.ONE ? StoredNames.FORMAT_ONE : StoredNames.CURRENT;
  }
}
