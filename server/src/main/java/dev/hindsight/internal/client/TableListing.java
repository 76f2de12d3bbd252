package dev.hindsight.internal.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hindsight.internal.ddl.Verifier;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Tokens;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A row of the catalog of tracked tables.
 *
 * @param history empty if it has been dropped
 * @param openEnd what open versions hold as their end, if not NULL
 * @param readable whether this role may read all of the table
 */
public record TableListing(
    Name name,
    Name history,
    Map<String, String> options,
    Optional<String> openEnd,
    boolean readable) {
  /** A table that dbt has rebuilt counts as tracked, since the next SNAPSHOT adopts its history. */
  private static final String ALL =
      """
      SELECT sn.nspname, s.relname, hn.nspname, h.relname, t.options::text, t.open_end, %s
      FROM hindsight.tracking t
      LEFT JOIN %s AS r ON r.id = t.id
      JOIN pg_catalog.pg_class s ON s.oid = COALESCE(r.successor, t.source)
      JOIN pg_catalog.pg_namespace sn ON sn.oid = s.relnamespace
      LEFT JOIN pg_catalog.pg_class h ON h.oid = t.history
      LEFT JOIN pg_catalog.pg_namespace hn ON hn.oid = h.relnamespace
      WHERE t.ended_at IS NULL ORDER BY 1, 2""";

  /** In format 2, {@code hindsight.tracking} itself shows a successor. */
  private static final String NO_SUCCESSORS = "(SELECT 0 AS id, NULL::regclass AS successor)";

  private static final String RESOLVE =
      """
      SELECT n.nspname, c.relname FROM pg_catalog.pg_class c
      JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = to_regclass(%s)""";

  public static List<TableListing> all(SqlClient client) throws SQLException {
    // If a dump left the schema hindsight out, this creates it again or says why it cannot.
    client.execute("SHOW SYSTEM VERSIONING");
    if (client.holds("to_regclass('hindsight.tracking') IS NULL")) {
      return List.of();
    }
    String successors =
        client.holds("to_regproc('hindsight.rebuilt') IS NULL")
            ? NO_SUCCESSORS
            : "hindsight.rebuilt()";
    return client.query(ALL.formatted(Verifier.readable("s.oid"), successors), TableListing::read);
  }

  /** The tables that these arguments name by SQL's rules, or else letter for letter. */
  public static List<TableListing> named(SqlClient client, List<String> arguments)
      throws SQLException {
    List<TableListing> all = all(client);
    List<TableListing> tables = new ArrayList<>();
    for (String argument : arguments) {
      Name name = find(client, argument);
      tables.add(
          all.stream()
              .filter(table -> table.name().equals(name))
              .findFirst()
              .orElseThrow(
                  () ->
                      Problem.NOT_TRACKED.because(
                          name + " is not tracked",
                          "Run ALTER TABLE " + name + " ADD SYSTEM VERSIONING.")));
    }
    return tables.stream().distinct().toList();
  }

  /** A relation's name with its schema, if it exists. */
  public static Optional<Name> resolve(SqlClient client, Name name) throws SQLException {
    return client
        .query(
            RESOLVE.formatted(Quote.literal(name.toString())),
            row -> Name.of(row.getString(1), row.getString(2)))
        .stream()
        .findFirst();
  }

  public Optional<String> option(String option) {
    return Optional.ofNullable(options.get(option));
  }

  /** The table that an argument names, tracked or not. */
  public static Name find(SqlClient client, String argument) throws SQLException {
    return lookUp(client, argument)
        .orElseThrow(
            () ->
                Problem.NO_SUCH_TABLE.because(
                    "there is no table " + argument,
                    "Give it as schema.table. SHOW SYSTEM VERSIONING lists the tracked ones."));
  }

  /** The relation that an argument names, if there is one. */
  public static Optional<Name> lookUp(SqlClient client, String argument) throws SQLException {
    List<Name> readings = new ArrayList<>();
    Tokens tokens = Tokens.of(argument, Dialect.POSTGRES);
    if (tokens.isWellFormed()
        && (tokens.size() == 1 || tokens.size() == 3)
        && tokens.endOfName(0) == tokens.size()) {
      readings.add(tokens.name(tokens.all()));
    }
    // A shell removes the quotes of app."Orders".
    if (argument.matches("(?s)[^.]+(\\..+)?")) {
      readings.add(Name.of(argument.split("\\.", 2)));
    }
    for (Name reading : readings) {
      Optional<Name> found = resolve(client, reading);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  private static TableListing read(ResultSet row) throws SQLException {
    Map<String, String> options;
    try {
      options = new ObjectMapper().readValue(row.getString(5), new TypeReference<>() {});
    } catch (JsonProcessingException e) {
      throw Problem.DATA_CORRUPTED.exception(
          "hindsight.tracking holds options that cannot be read.", e);
    }
    return new TableListing(
        Name.of(row.getString(1), row.getString(2)),
        row.getString(4) == null ? Name.of() : Name.of(row.getString(3), row.getString(4)),
        options,
        Optional.ofNullable(row.getString(6)),
        row.getBoolean(7));
  }
}
