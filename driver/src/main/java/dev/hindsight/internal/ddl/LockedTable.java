package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * A table whose tracking is about to change, locked against writers.
 *
 * @param historyOwner the role that is to own its history and functions, as SQL; none if no role at
 *     hand can see all of its rows
 */
record LockedTable(
    String oid,
    Name name,
    boolean isView,
    List<Column> columns,
    List<String> primaryKey,
    Optional<String> historyOwner) {

  private static final String IDENTITY =
      """
      SELECT c.oid, ARRAY[n.nspname, c.relname]::text[] AS name, c.relkind, c.relpersistence,
             pg_has_role(c.relowner, 'USAGE') AS owned, c.relowner::regrole::text AS owner,
             c.reloptions::text ~ 'security_(barrier|invoker)=(t|on|y|1)' AS guards_rows,
             EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conrelid = c.oid AND contype = 'f'
                     AND (confdeltype NOT IN ('a', 'r') OR confupdtype NOT IN ('a', 'r'))) AS is_cascaded_to
      FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
      WHERE c.oid = to_regclass(?)
      """;

  /** Under FORCE ROW LEVEL SECURITY even the owner misses rows, which would then look deleted. */
  private static final String DETAILS =
      """
      SELECT ARRAY(SELECT a.attname::text
                   FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_attribute a
                     ON a.attrelid = k.conrelid AND a.attnum = ANY (k.conkey)
                   WHERE k.conrelid = c.oid AND k.contype = 'p'
                   ORDER BY array_position(k.conkey, a.attnum)) AS primary_key,
             (SELECT quote_ident(r.rolname) FROM pg_catalog.pg_roles r
              WHERE (r.oid = c.relowner OR r.rolname = current_user)
                AND (r.rolsuper OR r.rolbypassrls OR NOT (c.relrowsecurity AND c.relforcerowsecurity))
              ORDER BY r.oid = c.relowner DESC LIMIT 1) AS history_owner
      FROM pg_catalog.pg_class c WHERE c.oid = ?::oid
      """;

  /** Waits for the table's open writers, and keeps new ones out until the transaction ends. */
  static Optional<LockedTable> lock(Database database, Name given) throws SQLException {
    Optional<Row> found = database.first(IDENTITY, given.toString());
    if (found.isEmpty()) {
      return Optional.empty();
    }
    Row row = found.get();
    Name name = new Name(row.list("name"));
    boolean isView = "vm".contains(row.text("relkind"));
    if (row.flag("guards_rows")) {
      throw Problem.NOT_SUPPORTED.because(
          name + " shows each reader different rows, which its history could not do",
          "Track the tables under it, or a view without security_barrier and security_invoker.");
    }
    if (!"rpvm".contains(row.text("relkind"))
        || row.text("relpersistence").equals("t")
        || List.of("hindsight", "pg_catalog").contains(name.parts().get(0))) {
      throw Problem.WRONG_OBJECT.because(
          given + " cannot have system versioning",
          "Only tables and views that are not temporary can be tracked.");
    }
    if (!row.flag("owned")) {
      throw Problem.NOT_PERMITTED.because(
          "must be owner of table " + name + " to change its system versioning",
          "Run the statement as " + row.text("owner") + ", or as a member of that role.");
    }
    // A write that cascades here first reads the table, and must not find its functions half gone.
    String mode = row.flag("is_cascaded_to") ? "ACCESS EXCLUSIVE" : "SHARE ROW EXCLUSIVE";
    // A lock on a view would reach the writers of every table under it.
    database.execute(
        isView
            ? "SELECT FROM " + name + " WHERE false"
            : "LOCK TABLE " + name + " IN " + mode + " MODE");
    Row details = database.query(DETAILS, row.text("oid")).get(0);
    return Optional.of(
        new LockedTable(
            row.text("oid"),
            name,
            isView,
            Column.of(database, row.text("oid")),
            details.list("primary_key"),
            details.optional("history_owner")));
  }

  /** As unique_key spells it. */
  String primaryKeyText() {
    return String.join(", ", primaryKey.stream().map(Quote::identifier).toList());
  }

  List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }
}
