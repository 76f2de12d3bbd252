package dev.hindsight.internal.tracking;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Option;
import dev.hindsight.internal.catalog.Overview;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.history.Layout;
import dev.hindsight.internal.history.TableObjects;
import dev.hindsight.internal.history.Term;
import dev.hindsight.internal.lexer.Name;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes the schema {@code hindsight}: its shared objects, its catalog, and each table's objects.
 */
final class Registry {
  /** Serializes the first installation. The number is "hindsigh" in ASCII. */
  private static final String INSTALL_LOCK = "SELECT pg_advisory_xact_lock(7523665854399506280)";

  /** The parts of the schema, in the order in which they depend on each other. */
  private static final List<String> SCHEMA =
      List.of(
          "tracking", "fit", "access", "stash", "locks", "watch", "times", "coverage", "grants");

  private static final String INSERT =
      """
      INSERT INTO hindsight.own_tracking (
        id, replaces, source, history, options, continued, is_view, complete, key_columns, key_is_plain, key_is_primary,
        key_index, valid_from_type, valid_to_type, open_end, marks_deletes, history_index,
        index_definition, source_name, history_name, source_shape, history_shape, column_names, column_since,
        column_numbers, source_oid)
      SELECT id, replaces, source, history, options, continued, is_view, complete, key_columns, key_is_plain, key_is_primary,
             hindsight.key_index(source, key_columns), from_type, to_type, open_end, marks_deletes,
             history_index, index_definition,
             (pg_identify_object('pg_class'::regclass, source, 0)).identity,
             (pg_identify_object('pg_class'::regclass, history, 0)).identity,
             hindsight.shape(source),
             ARRAY(SELECT entry FROM unnest(hindsight.shape(history)) WITH ORDINALITY AS s (entry, n)
                   WHERE n = ANY (used)),
             column_names, column_since, column_numbers, source
      FROM (VALUES (?::int, ?::int, ?::regclass, ?::regclass, jsonb_object(?::text[], ?::text[]),
                    ?::boolean,
                    ?::boolean, ?::boolean, ?::text[], ?::boolean, ?::boolean, ?, ?, ?, ?::boolean, ?, ?, ?::text[], ?::int[], ?::int[], ?::int[]))
        AS given (id, replaces, source, history, options, continued, is_view, complete, key_columns, key_is_plain, key_is_primary,
                  from_type, to_type, open_end, marks_deletes, history_index, index_definition,
                  column_names, column_since, column_numbers, used)
      """;

  private static final String OBJECTS =
      """
      SELECT 'FUNCTION' AS kind, oid::regprocedure::text AS name, proname::text AS bare
      FROM pg_catalog.pg_proc WHERE pronamespace = 'hindsight'::regnamespace AND proname ~ ?
      UNION ALL
      SELECT CASE relkind WHEN 'c' THEN 'TYPE' ELSE 'TABLE' END, oid::regclass::text, relname::text
      FROM pg_catalog.pg_class
      WHERE relnamespace = 'hindsight'::regnamespace AND relkind IN ('r', 'c') AND relname ~ ?
      """;

  /** What is left of ended entries, followed by a condition. */
  private static final String STUBS =
      """
      SELECT p.oid::regprocedure::text AS name FROM hindsight.tracking t
      JOIN pg_catalog.pg_proc p ON p.proname IN (('note_' || t.id)::name, ('record_' || t.id)::name)
      WHERE p.pronamespace = 'hindsight'::regnamespace AND pg_has_role(p.proowner, 'USAGE') AND
      """;

  /** A day is longer than any client keeps calling them. */
  private static final String STALE_FUNCTIONS = STUBS + "t.ended_at < now() - interval '1 day'";

  private static final String FOREIGN_STUBS =
      STUBS + "t.source = ?::regclass AND p.proowner <> ?::regrole";

  private static final String WITHOUT_IDENTITY =
      """
      SELECT oid::regclass::text AS name FROM pg_catalog.pg_class c
      WHERE (oid = ?::regclass OR oid IN (SELECT relid FROM pg_partition_tree(?::regclass))) AND relreplident = 'd'
        AND NOT EXISTS (SELECT FROM pg_catalog.pg_index WHERE indrelid = c.oid AND indisprimary)
      """;

  private final Database database;

  Registry(Database database) {
    this.database = database;
  }

  /** Makes the schema if it is missing, and lets the table's owner own objects in it. */
  void open(Source source) throws SQLException {
    if (!Overview.isInstalled(database)) {
      database.query(INSTALL_LOCK);
      if (!Overview.isInstalled(database)) {
        install();
      }
    }
    database.query("SELECT hindsight.admit(?::regclass)", source.oid());
    for (Row function : database.query(STALE_FUNCTIONS)) {
      database.execute("DROP FUNCTION " + function.text("name"));
    }
  }

  int nextId() throws SQLException {
    return database.query("SELECT hindsight.next_id() AS id").get(0).integer("id");
  }

  /** Creates the table's objects and gives them to their keeper. */
  void createObjects(Layout layout, String keeper) throws SQLException {
    database.execute(String.join(";\n", TableObjects.create(layout)));
    for (Row object : objects(layout.id())) {
      database.execute(
          "ALTER " + object.text("kind") + " " + object.text("name") + " OWNER TO " + keeper);
    }
    for (Row stub : database.query(FOREIGN_STUBS, layout.source(), keeper)) {
      database.execute("ALTER FUNCTION " + stub.text("name") + " OWNER TO " + keeper);
    }
    database.query("SELECT hindsight.dismiss()");
  }

  /**
   * Where a publication takes in the history, PostgreSQL would otherwise refuse to close a version.
   */
  void allowReplication(Name history) throws SQLException {
    for (Row table : database.query(WITHOUT_IDENTITY, history, history)) {
      database.execute("ALTER TABLE " + table.text("name") + " REPLICA IDENTITY FULL");
    }
  }

  /** Makes the index that recording and time travel rely on, unless an earlier tracking left it. */
  private String index(Layout layout) throws SQLException {
    String history = layout.history().toString();
    for (Row old :
        database.query(
            """
            SELECT DISTINCT c.oid::regclass::text AS name, c.relname, t.index_definition FROM hindsight.tracking t
            JOIN pg_catalog.pg_index i ON i.indrelid = t.history
            JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid AND c.relname = t.history_index
            WHERE t.history = ?::regclass
            """,
            history)) {
      if (old.text("index_definition").equals(layout.historyIndex())) {
        return old.text("relname");
      }
      database.execute("DROP INDEX IF EXISTS " + old.text("name"));
    }
    String indexes =
        "SELECT relname FROM pg_catalog.pg_class"
            + " WHERE oid IN (SELECT indexrelid FROM pg_catalog.pg_index WHERE indrelid = ?::regclass)";
    List<Row> before = database.query(indexes, history);
    database.execute("CREATE INDEX ON " + history + " " + layout.historyIndex());
    return database.query(indexes, history).stream()
        .filter(index -> !before.contains(index))
        .findFirst()
        .orElseThrow()
        .text("relname");
  }

  void insert(
      Layout layout,
      Optional<Integer> replaces,
      boolean continued,
      boolean keyIsPrimary,
      List<Integer> columnSince)
      throws SQLException {
    List<Map.Entry<Option, String>> options = List.copyOf(layout.options().given().entrySet());
    List<String> columns = layout.columns().stream().map(Column::name).toList();
    List<Column> stored = layout.historyColumns();
    List<Integer> used =
        stored.stream()
            .filter(c -> columns.contains(c.name()) || layout.versions().names().contains(c.name()))
            .map(column -> stored.indexOf(column) + 1)
            .toList();
    database.query(
        INSERT,
        layout.id(),
        replaces.orElse(null),
        layout.source(),
        layout.history(),
        options.stream().map(Map.Entry::getKey).toList(),
        options.stream().map(Map.Entry::getValue).toList(),
        continued,
        layout.isView(),
        layout.isComplete(),
        layout.keyColumns().stream().map(Column::name).toList(),
        layout.key().stream().allMatch(Term.Plain.class::isInstance),
        keyIsPrimary,
        layout.versions().fromType().sql(),
        layout.versions().toType().sql(),
        layout.versions().openEnd().orElse(null),
        layout.versions().marksDeletes(),
        index(layout),
        layout.historyIndex(),
        columns,
        columnSince,
        layout.columns().stream().map(Column::number).toList(),
        used);
  }

  /** For each column, the id under which the history's last tracking began to hold its values. */
  Map<String, Integer> columnSince(Name history) throws SQLException {
    Map<String, Integer> since = new HashMap<>();
    for (Row column :
        database.query(
            """
            SELECT unnest(column_names) AS name, unnest(column_since) AS since FROM hindsight.tracking
            WHERE id = (SELECT max(id) FROM hindsight.tracking WHERE history = ?::regclass)
            """,
            history)) {
      since.put(column.text("name"), column.integer("since"));
    }
    return since;
  }

  /** Starts an entry's period where its predecessor's ended, as no comparison is needed between. */
  void continuePeriod(int id) throws SQLException {
    database.query(
        """
        UPDATE hindsight.own_tracking t SET started_at = p.ended_at FROM hindsight.tracking p
        WHERE t.id = ?::int AND p.id = t.replaces AND p.started_at IS NOT NULL
        """,
        id);
  }

  /** Ends the entry and drops its objects. The history table stays as it is. */
  void retire(Entry entry, Optional<Integer> successor) throws SQLException {
    if (!entry.historyDropped() && !entry.tracking().continued()) {
      // The policies use this entry's functions. Without them, only the owner reads the history.
      database.query("SELECT hindsight.drop_policies(?::regclass)", entry.tracking().history());
    }
    database.execute(String.join(";\n", TableObjects.retire(entry.id(), successor)));
    for (Row object : objects(entry.id())) {
      if (object.text("bare").startsWith("term_")) {
        database.execute("DROP FUNCTION " + object.text("name") + " CASCADE");
      }
    }
    database.query(
        "UPDATE hindsight.own_tracking SET ended_at = clock_timestamp() WHERE id = ?::int",
        entry.id());
  }

  private List<Row> objects(int id) throws SQLException {
    return database.query(OBJECTS, TableObjects.namePattern(id), TableObjects.namePattern(id));
  }

  private void install() throws SQLException {
    if (database.holds("to_regnamespace('hindsight') IS NULL")) {
      if (!database.holds("has_database_privilege(current_database(), 'CREATE')")) {
        throw Problem.NOT_PERMITTED.because(
            "Hindsight keeps its state in the schema hindsight, which this role may not create",
            "Have an administrator run CREATE SCHEMA hindsight AUTHORIZATION <this role>.");
      }
      database.execute("CREATE SCHEMA hindsight");
    }
    try {
      for (String part : SCHEMA) {
        database.execute(
            Resources.toString(
                Resources.getResource(Registry.class, "schema/" + part + ".sql"), UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
