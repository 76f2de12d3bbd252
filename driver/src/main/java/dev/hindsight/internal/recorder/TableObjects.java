package dev.hindsight.internal.recorder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import java.util.ArrayList;
import java.util.Arrays;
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

  public static List<String> create(TableLayout layout) {
    Template template =
        new Template()
            .with("id", layout.id())
            .with("fields", layout.eachKey(", ", (term, field) -> field))
            .with("key", layout.eachKey(", ", (term, field) -> field + " " + typeOf(term.value())));
    List<String> statements = new ArrayList<>();
    for (Term.Computed term : layout.computedTerms()) {
      statements.add(function(layout, term, term.function()));
      term.indexed().ifPresent(name -> statements.add(function(layout, term, name)));
    }
    statements.add(template.fill("CREATE TYPE hindsight.key_${id} AS (${key})"));
    // A gate matters only to open transactions, and a crash ends those.
    statements.add(
        template.fill(
            "CREATE UNLOGGED TABLE hindsight.gate_${id} (${key}, writer xid8 NOT NULL,"
                + " PRIMARY KEY (${fields})) WITH (fillfactor = 70)"));
    statements.addAll(note(layout, template));
    statements.addAll(RecordFunction.functions(layout));
    statements.addAll(VerifyFunctions.functions(layout));
    statements.add(RemovalFunctions.functions(layout));
    statements.add(GrantFunctions.functions(layout));
    statements.add(
        template.fill(
            """
            SELECT hindsight.revoke_all('hindsight.gate_${id}');
            GRANT EXECUTE ON FUNCTION hindsight.note_${id}, hindsight.record_${id},
              hindsight.share_${id}, hindsight.confirmed_${id} TO PUBLIC"""));
    return statements;
  }

  /**
   * What stands in for a retired table's functions, because other processes call them until they
   * learn of the change. Where a restore brings the real {@code note_N} back, text wins over
   * varchar.
   */
  public static List<String> stubs(int id, Optional<Integer> successor) {
    return List.of(
        new Template()
            .with("id", id)
            .fill(
                """
                CREATE FUNCTION hindsight.note_${id}(varchar, anyelement) RETURNS boolean
                  LANGUAGE sql AS 'SELECT true';
                GRANT EXECUTE ON FUNCTION hindsight.note_${id} TO PUBLIC"""),
        RecordFunction.retired(id, successor));
  }

  /** The name of a function beside a history. It is the same as long as what it depends on is. */
  public static String besideHistory(String schema, String purpose, Object... dependsOn) {
    String digest = Hashing.sha256().hashString(Arrays.toString(dependsOn), UTF_8).toString();
    return Name.of(schema, "hindsight_" + purpose + "_" + digest.substring(0, 12)).toString();
  }

  /** Nothing that is stored or hashed may depend on the settings of whoever writes. */
  static String pinnedSettings(TableLayout layout) {
    return " SET search_path = pg_catalog, pg_temp SET TimeZone = "
        + Quote.literal(layout.options().timeZone())
        + " SET DateStyle = 'ISO, MDY'"
        // Each setting costs time on every commit, and these matter only to keys and expressions.
        + (isSteady(layout) && layout.computedTerms().isEmpty()
            ? ""
            : " SET IntervalStyle = postgres SET extra_float_digits = 1 SET bytea_output = hex");
  }

  /** {@code note_N} takes a row's key columns, and stashes its key as text. */
  private static List<String> note(TableLayout layout, Template common) {
    Template template =
        common
            .with("inputs", declarations(layout.keyColumns(), true))
            .with("element", element(layout))
            .with(
                "labels",
                layout
                    .enumLabels()
                    .map(
                        labels ->
                            " AND hindsight.labels_changed('%s', %s) IS NOT NULL"
                                .formatted(layout.id(), labels))
                    .orElse(""))
            .with("settings", isSteady(layout) ? "" : pinnedSettings(layout));
    return List.of(
        template.fill("CREATE TYPE hindsight.inputs_${id} AS (${inputs})"),
        template.fill(
            """
            CREATE FUNCTION hindsight.note_${id}(text, hindsight.inputs_${id})
            RETURNS boolean LANGUAGE sql${settings}
            RETURN hindsight.stash('hindsight.' || $1 || '_${id}',
                                   ${element})${labels}"""));
  }

  /**
   * The key as an element of an array literal. Numbers and UUIDs need no quoting, which is slow.
   */
  private static String element(TableLayout layout) {
    return layout.key().stream()
            .allMatch(term -> term.value().baseType().matches("smallint|integer|bigint|uuid"))
        ? "concat('\"(', %s, ')\"')"
            .formatted(layout.eachKey(", ',', ", (term, field) -> noted(term)))
        : "btrim(ARRAY[ROW(%s)::hindsight.key_%s]::text, '{}')"
            .formatted(layout.eachKey(", ", (term, field) -> noted(term)), layout.id());
  }

  /**
   * Nothing in the schema {@code hindsight} may keep a restore from dropping a history's objects.
   */
  private static String noted(Term term) {
    return (term instanceof Term.Computed computed ? computed.withIndexed(Optional.empty()) : term)
        .on("($2).");
  }

  /** Settings cost time on every row, and stop the function from being inlined. */
  private static boolean isSteady(TableLayout layout) {
    return layout.key().stream()
        .allMatch(term -> STEADY_TEXT.matcher(term.value().baseType()).matches());
  }

  /** With its settings pinned, an expression that is merely stable can be indexed. */
  private static String function(TableLayout layout, Term.Computed term, String name) {
    return new Template()
        .with("name", name)
        .with("parameters", declarations(term.inputs(), false))
        .with("type", term.value().baseType())
        .with("settings", term.immutable() ? "" : pinnedSettings(layout))
        .with("expression", term.expression())
        .fill(
            """
            CREATE OR REPLACE FUNCTION ${name}(${parameters}) RETURNS ${type}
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
