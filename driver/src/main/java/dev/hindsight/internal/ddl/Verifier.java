package dev.hindsight.internal.ddl;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.hindsight.internal.catalog.CommonErrors;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.DatabaseFacts;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.catalog.StoredFormat;
import dev.hindsight.internal.catalog.StoredSchema;
import dev.hindsight.internal.catalog.TrackedTable;
import dev.hindsight.internal.catalog.TrackedTable.SchemaMatch;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.recorder.Finding;
import dev.hindsight.internal.recorder.RecorderCalls;
import dev.hindsight.internal.recorder.Template;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares tracked tables with their histories, and changes nothing. */
public final class Verifier {
  private static final int KEYS_OF_A_KIND = 100;
  private static final int TABLES_AT_ONCE = 50;

  private static final String FINDINGS =
      """
      (SELECT ${table}, COALESCE(finding, 'sound'), key, COALESCE(total, 0)
       FROM (SELECT) AS once LEFT JOIN (
         SELECT *, count(*) OVER (PARTITION BY finding) AS total,
                row_number() OVER (PARTITION BY finding ORDER BY length(key), key) AS place
         FROM (SELECT * FROM ${drift} UNION SELECT * FROM ${damage}${mismatch}) AS found
       ) AS found ON place <= ${most}
       ORDER BY finding, place)""";

  private static final String MISMATCH = "changed around Hindsight, and not repaired";

  /** It stands for all the rows that have yet to get their versions. */
  private static final String LOADING = "load that has not finished";

  private static final String REMOTE = "rows that live on other servers";

  /** A history with no rows at all hides nothing: each row of its table is a finding. */
  private static final String EMPTIED_OR_EDITED =
      """
       UNION SELECT CASE WHEN hindsight.was_emptied(period) THEN 'history that has lost its oldest versions'
                         ELSE 'history that was edited' END, NULL
      FROM hindsight.entry(%s)
      WHERE (hindsight.was_emptied(period) OR (period).edited_at IS NOT NULL) AND NOT hindsight.is_empty((period).history)""";

  /** What only {@code hindsight.tables} knows. Its slot is for the tracking's id. */
  private static final String OTHER_STATE =
      """
       UNION SELECT state || ': ' || reason, NULL FROM hindsight.entry(%s), hindsight.diagnose(period, binding, false)
      WHERE (period).edited_at IS NULL""";

  /** Its slot is for the ids of the trackings that have rows of their own. */
  private static final String OTHER_TABLES =
      """
      (SELECT table_name, state || ': ' || reason, NULL, 1 FROM hindsight.tables
       WHERE state <> 'recording' AND (tracking_id = ANY (%s::int[])) IS NOT TRUE ORDER BY 1)""";

  /** The columns of VERIFY, and no row. */
  public static final String NO_FINDINGS =
      "SELECT '' AS table_name, '' AS finding, '' AS key, 0::bigint AS total WHERE false";

  private static final String READABLE = readable("t.source");

  private final Database database;

  public Verifier(Database database) {
    this.database = database;
  }

  /** SQL for whether the current role may read all of the relation whose oid is given as SQL. */
  public static String readable(String oid) {
    return """
        (SELECT has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(c.relnamespace, 'USAGE')
                AND NOT row_security_active(c.oid)
         FROM pg_catalog.pg_class c WHERE c.oid = %s)"""
        .formatted(oid);
  }

  /** The tracked tables named, or all that the role can read if none is. */
  public List<TrackedTable> tables(List<Name> names) throws SQLException {
    boolean installed = DatabaseFacts.isInstalled(database);
    if (names.isEmpty() && installed) {
      return where(READABLE);
    }
    Set<TrackedTable> tables = new LinkedHashSet<>();
    for (Name name : names) {
      List<TrackedTable> found =
          installed ? where("t.source = to_regclass(?) AND " + READABLE, name) : List.of();
      if (found.isEmpty()) {
        throw refusal(name, installed);
      }
      tables.addAll(found);
    }
    return List.copyOf(tables);
  }

  private SQLException refusal(Name name, boolean installed) throws SQLException {
    if (!installed || where("t.source = to_regclass(?)", name).isEmpty()) {
      return CommonErrors.missingOrUntracked(database, name);
    }
    return Problem.NOT_PERMITTED.because(
        "this role may not read all of " + name,
        "Run the statement as its owner, or as a role with SELECT on it that no policy binds.");
  }

  /** Those of the trackings that have not ended. */
  public List<TrackedTable> withIds(Set<Integer> ids) throws SQLException {
    return where("t.id = ANY (?::int[])", List.copyOf(ids));
  }

  /** Those that this role owns, and whose triggers have outlasted {@code capture = 'trigger'}. */
  public List<TrackedTable> withNeedlessTriggers() throws SQLException {
    return where(
            "t.options ->> 'capture' IS DISTINCT FROM 'trigger' AND hindsight.has_triggers(t.id)")
        .stream()
        .filter(TrackedTable::repairable)
        .toList();
  }

  /** The trackings of the tables with these unqualified names. */
  public List<TrackedTable> called(Set<String> names) throws SQLException {
    return where(
        "t.source IN (SELECT oid FROM pg_catalog.pg_class WHERE relname = ANY (?::name[]))",
        List.copyOf(names));
  }

  public void warnOfUnreadable() throws SQLException {
    for (TrackedTable table :
        DatabaseFacts.isInstalled(database) ? where("NOT " + READABLE) : List.<TrackedTable>of()) {
      database.warn(table.source() + " is left out, because this role may not read all of it");
    }
  }

  /**
   * The query that answers VERIFY. Unless there are many, it reads every table from one snapshot.
   */
  public String findings(List<Name> names) throws SQLException {
    List<String> queries = new ArrayList<>();
    StoredSchema schema = StoredSchema.of(database);
    StoredFormat format = schema.format();
    List<TrackedTable> tables = tables(names);
    for (TrackedTable table : tables) {
      String name = Quote.literal(table.source().toString());
      if (table.schemaMatch() == SchemaMatch.BROKEN) {
        String finding = table.isDistributed() ? REMOTE : MISMATCH;
        queries.add("SELECT %s, %s, NULL, 1".formatted(name, Quote.literal(finding)));
        continue;
      }
      if (table.isLoading()) {
        queries.add("SELECT %s, %s, NULL, 1".formatted(name, Quote.literal(LOADING)));
        continue;
      }
      queries.add(
          new Template()
              .with("table", name)
              .with("drift", RecorderCalls.drift(table.id()))
              .with("damage", RecorderCalls.damage(table.id()))
              .with("mismatch", stateFindings(table, schema))
              .with("most", KEYS_OF_A_KIND)
              .fill(FINDINGS));
    }
    if (names.isEmpty()) {
      warnOfUnreadable();
    }
    if (names.isEmpty() && format == StoredFormat.ONE) {
      queries.add(
          "SELECT t.source_name, %s, NULL, 1 FROM hindsight.rebuilt() JOIN hindsight.tracking t USING (id)"
              .formatted(Quote.literal(MISMATCH)));
    }
    if (names.isEmpty() && schema.hasRevisionTwo()) {
      List<Integer> ids = tables.stream().map(TrackedTable::id).toList();
      queries.add(OTHER_TABLES.formatted(Quote.literal(Quote.array(ids))));
    }
    return queries.size() > TABLES_AT_ONCE ? answeredInParts(queries) : union(queries);
  }

  /** One query would hold the locks of all tables together. In autocommit, each part lets go. */
  private String answeredInParts(List<String> queries) throws SQLException {
    StringJoiner rows = new StringJoiner(", ", " UNION ALL VALUES ", "").setEmptyValue("");
    for (List<String> part : Lists.partition(queries, TABLES_AT_ONCE)) {
      database.checkForCancel();
      for (Row row : database.query(union(part))) {
        rows.add(
            Stream.of("table_name", "finding", "key")
                .map(column -> row.optional(column).map(Quote::literal).orElse("NULL"))
                .collect(joining(", ", "(", ", " + row.text("total") + ")")));
      }
    }
    return NO_FINDINGS + rows;
  }

  private static String union(List<String> queries) {
    return Stream.concat(Stream.of(NO_FINDINGS), queries.stream())
        .collect(joining("\nUNION ALL\n"));
  }

  /** The findings that are about the whole table, each after a UNION. */
  private static String stateFindings(TrackedTable table, StoredSchema schema) {
    StringBuilder findings = new StringBuilder();
    if (table.schemaMatch() != SchemaMatch.EXACT
        || table.triggers() == TrackedTable.TriggerState.BROKEN) {
      findings.append(" UNION SELECT ").append(Quote.literal(MISMATCH)).append(", NULL");
    }
    if (table.remoteWarning().isPresent()) {
      findings.append(" UNION SELECT ").append(Quote.literal(REMOTE)).append(", NULL");
    }
    if (findings.isEmpty() && schema.hasRevisionTwo()) {
      findings.append(OTHER_STATE.formatted(table.id()));
    }
    if (schema.format() == StoredFormat.TWO) {
      findings.append(EMPTIED_OR_EDITED.formatted(table.id()));
    }
    return findings.toString();
  }

  /** The counts that recording the table would give: inserted, changed and deleted. */
  public List<String> drift(TrackedTable table) throws SQLException {
    String counts =
        Stream.of(Finding.INSERTED, Finding.CHANGED, Finding.DELETED)
            .map(finding -> "count(*) FILTER (WHERE finding = " + finding.literal() + ")")
            .collect(joining(", "));
    Row row =
        database
            .query(
                """
        SELECT ARRAY[%s]::text[] AS counts,
               min(finding || ' (' || key || ')') FILTER (WHERE finding IN (%s, %s)) AS fault
        FROM %s"""
                    .formatted(
                        counts,
                        Finding.DUPLICATE_KEY.literal(),
                        Finding.NULL_KEY.literal(),
                        RecorderCalls.drift(table.id())))
            .get(0);
    row.optional("fault")
        .ifPresent(
            fault -> database.warn(table.source() + " cannot be recorded as it is: " + fault));
    return row.list("counts");
  }

  private List<TrackedTable> where(String condition, @Nullable Object... parameters)
      throws SQLException {
    return OpenPeriod.where(database, condition, parameters).stream()
        .map(OpenPeriod::tracking)
        .sorted(Comparator.comparing(table -> table.source().toString()))
        .toList();
  }
}
