package dev.hindsight.internal.history;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.lexer.Quote;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The statements that create and retire one table's objects in the schema {@code hindsight}. */
public final class TableObjects {
  /** Types whose text form depends on no setting. */
  private static final Pattern STEADY_TEXT =
      Pattern.compile("(smallint|integer|bigint|numeric|boolean|uuid|text|character).*");

  private TableObjects() {}

  /** The name of the function for a table's numbered expression. */
  public static String termFunction(int id, int number) {
    return "hindsight.term_" + id + "_" + number;
  }

  /** A pattern for the names of all of a table's objects. */
  public static String namePattern(int id) {
    return "^[a-z_]*[a-z]_" + id + "(_\\d+)?$";
  }

  public static List<String> create(Layout layout) {
    Template template =
        new Template()
            .with("id", layout.id())
            .with("fields", layout.eachKey(", ", (term, field) -> field))
            .with("key", layout.eachKey(", ", (term, field) -> field + " " + typeOf(term.value())));
    List<String> statements = new ArrayList<>();
    layout.computedTerms().forEach(term -> statements.add(function(layout, term)));
    statements.add(template.fill("CREATE TYPE hindsight.key_${id} AS (${key})"));
    // A gate matters only to open transactions, and a crash ends those.
    statements.add(
        template.fill(
            "CREATE UNLOGGED TABLE hindsight.gate_${id} (${key}, writer xid8 NOT NULL,"
                + " PRIMARY KEY (${fields})) WITH (fillfactor = 70)"));
    statements.addAll(note(layout, template));
    statements.addAll(Recorder.functions(layout));
    statements.addAll(Checker.functions(layout));
    statements.add(Eraser.functions(layout));
    statements.addAll(sharing(layout, template));
    statements.add(
        template.fill(
            """
            SELECT hindsight.revoke_all('hindsight.gate_${id}');
            GRANT EXECUTE ON FUNCTION hindsight.note_${id}, hindsight.record_${id},
              hindsight.share_${id}, hindsight.gone_${id}, hindsight.confirmed_${id} TO PUBLIC"""));
    return statements;
  }

  /**
   * Drops the table's objects, but for two functions that do nothing or forward to its successor:
   * other processes call them until they learn of the change.
   */
  public static List<String> retire(int id, Optional<Integer> successor) {
    return List.of(
        new Template()
            .with("id", id)
            .fill(
                """
                DROP TABLE IF EXISTS hindsight.gate_${id};
                DROP FUNCTION IF EXISTS hindsight.compare_${id}, hindsight.share_${id},
                  hindsight.order_${id}, hindsight.require_keys_${id},
                  hindsight.drift_${id}, hindsight.damage_${id}, hindsight.purge_${id}, hindsight.confirmed_${id};
                DROP TYPE IF EXISTS hindsight.key_${id}, hindsight.inputs_${id} CASCADE;
                CREATE FUNCTION hindsight.note_${id}(text, anyelement) RETURNS boolean
                  LANGUAGE sql AS 'SELECT true';
                GRANT EXECUTE ON FUNCTION hindsight.note_${id} TO PUBLIC"""),
        Recorder.retired(id, successor));
  }

  /** Nothing that is stored or hashed may depend on the settings of whoever writes. */
  static String pinnedSettings(Layout layout) {
    return " SET search_path = pg_catalog, pg_temp SET TimeZone = "
        + Quote.literal(layout.options().timeZone())
        + " SET DateStyle = 'ISO, MDY'"
        // Each setting costs time on every commit, and these matter only to keys and expressions.
        + (isSteady(layout) && layout.computedTerms().isEmpty()
            ? ""
            : " SET IntervalStyle = postgres SET extra_float_digits = 1 SET bytea_output = hex");
  }

  /** {@code note_N} takes a row's key columns, and stashes its key as text. */
  private static List<String> note(Layout layout, Template common) {
    Template template =
        common
            .with("inputs", declarations(layout.keyColumns(), true))
            .with("element", element(layout))
            .with("settings", isSteady(layout) ? "" : pinnedSettings(layout));
    return List.of(
        template.fill("CREATE TYPE hindsight.inputs_${id} AS (${inputs})"),
        template.fill(
            """
            CREATE FUNCTION hindsight.note_${id}(text, hindsight.inputs_${id})
            RETURNS boolean LANGUAGE sql${settings}
            RETURN hindsight.stash('hindsight.' || $1 || '_${id}',
                                   ${element})"""));
  }

  /**
   * The key as an element of an array literal. Numbers and UUIDs need no quoting, which is slow.
   */
  private static String element(Layout layout) {
    return layout.key().stream()
            .allMatch(term -> term.value().baseType().matches("smallint|integer|bigint|uuid"))
        ? "concat('\"(', %s, ')\"')"
            .formatted(layout.eachKey(", ',', ", (term, field) -> term.on("($2).")))
        : "btrim(ARRAY[ROW(%s)::hindsight.key_%s]::text, '{}')"
            .formatted(layout.keyOn("($2)."), layout.id());
  }

  /** {@code share_N} copies rights to the history, whose policy asks {@code gone_N} about a key. */
  private static List<String> sharing(Layout layout, Template common) {
    String version = layout.history() + ".";
    Template template =
        common
            .with("source", layout.source())
            .with("source_text", Quote.literal(layout.source().toString()))
            .with("has_key", layout.hasKey("s."))
            .with("version_key", layout.keyOn(version))
            .with("same_key", layout.sameKey("s.", version))
            .with("settings", pinnedSettings(layout));
    // Only a role that can read the table may learn which keys it lacks.
    String gone =
        """
        SELECT has_any_column_privilege(hindsight.role(), ${source_text}, 'SELECT')
               AND NOT EXISTS (SELECT FROM (SELECT ($1).*) AS k, ${source} AS s WHERE ${has_key})""";
    String stillVisible =
        "EXISTS (SELECT FROM ${source} AS s WHERE ${same_key})"
            + " OR hindsight.gone_${id}(ROW(${version_key}))";
    String versionColumns =
        layout.versions().names().stream().map(Quote::identifier).collect(joining(", "));
    return List.of(
        template.fill(
                "CREATE FUNCTION hindsight.gone_${id}(hindsight.key_${id}) RETURNS boolean"
                    + " LANGUAGE sql STABLE SECURITY DEFINER${settings} AS ")
            + Quote.body(template.fill(gone)),
        template
            .with("columns", Quote.literal(versionColumns))
            .with("still_visible", Quote.literal(template.fill(stillVisible)))
            .fill(
                """
                CREATE FUNCTION hindsight.share_${id}() RETURNS void LANGUAGE sql SECURITY DEFINER
                RETURN hindsight.share(${id}, ${columns}, ${still_visible})"""));
  }

  /** Settings cost time on every row, and stop the function from being inlined. */
  private static boolean isSteady(Layout layout) {
    return layout.key().stream()
        .allMatch(term -> STEADY_TEXT.matcher(term.value().baseType()).matches());
  }

  /** With its settings pinned, an expression that is merely stable can be indexed. */
  private static String function(Layout layout, Term.Computed term) {
    return new Template()
        .with("name", term.function())
        .with("parameters", declarations(term.inputs(), false))
        .with("type", term.value().baseType())
        .with("settings", term.immutable() ? "" : pinnedSettings(layout))
        .with("expression", term.expression())
        .fill(
            """
            CREATE FUNCTION ${name}(${parameters}) RETURNS ${type}
            LANGUAGE sql IMMUTABLE${settings} RETURN (${expression});
            GRANT EXECUTE ON FUNCTION ${name} TO PUBLIC""");
  }

  private static String declarations(List<Column> columns, boolean collated) {
    return columns.stream()
        .map(column -> column.quoted() + " " + (collated ? typeOf(column) : column.baseType()))
        .collect(joining(", "));
  }

  /** Without its domains, so that no user's check runs on a stashed key. */
  private static String typeOf(Column column) {
    return column.baseType() + column.collation();
  }
}
