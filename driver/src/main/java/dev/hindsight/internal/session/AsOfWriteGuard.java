package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Catalog;
import dev.hindsight.internal.catalog.CommonErrors;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Refuses a write under {@code hindsight.as_of} that no text showed, by PostgreSQL's counters. */
final class AsOfWriteGuard {
  private static final String COUNTERS =
      """
      SELECT ARRAY(SELECT (source::oid, uncaptured, files)
                   FROM hindsight.row_counters() AS counters (id, source, uncaptured, files) ORDER BY 1)::text AS counts""";

  private final Backend backend;
  private final Catalog catalog;
  private @Nullable String before;

  AsOfWriteGuard(Backend backend, Catalog catalog) {
    this.backend = backend;
    this.catalog = catalog;
  }

  /** Call it before a statement that must leave tracked tables alone. */
  void expect() throws SQLException {
    before = counters();
  }

  boolean isExpected() {
    return before != null;
  }

  void forget() {
    before = null;
  }

  void require() throws SQLException {
    String expected = before;
    forget();
    if (expected != null && backend.state() == Backend.State.OPEN && !expected.equals(counters())) {
      throw CommonErrors.inPast("write a tracked table");
    }
  }

  private String counters() throws SQLException {
    return backend.query(catalog.schema().names().apply(COUNTERS)).get(0).text("counts");
  }
}
