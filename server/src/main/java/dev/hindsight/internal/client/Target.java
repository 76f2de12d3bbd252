package dev.hindsight.internal.client;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Tokens;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A table or a schema that a command has been asked to track or untrack. */
public sealed interface Target {
  Name name();

  /** A table or a view, with its schema. */
  record Table(Name name) implements Target {}

  record Schema(Name name) implements Target {
    public boolean isTracked(SqlClient client) throws SQLException {
      return client.holds(
          "EXISTS (SELECT FROM pg_catalog.pg_proc WHERE proname = 'hindsight_tracked_schema' AND pronamespace = %s::regnamespace)"
              .formatted(Quote.literal(name.toString())));
    }
  }

  /**
   * Resolves all arguments, so that a mistyped one is found before anything changes.
   *
   * @param names each a table or a schema, whichever exists
   */
  static List<Target> of(SqlClient client, List<String> schemas, List<String> names)
      throws SQLException {
    Set<Target> targets = new LinkedHashSet<>();
    for (String argument : schemas) {
      targets.add(
          schema(client, argument)
              .orElseThrow(
                  () ->
                      Problem.NO_SUCH_SCHEMA.because(
                          "there is no schema " + argument, "Check its name, or create it.")));
    }
    for (String argument : names) {
      Optional<Target> table = TableListing.lookUp(client, argument).map(Table::new);
      Optional<Target> schema = schema(client, argument);
      if (table.isPresent() && schema.isPresent()) {
        throw Problem.INVALID_ARGUMENT.because(
            argument + " is the name of both a table and a schema",
            "Write %s for the table, or --schema %s.".formatted(table.get().name(), argument));
      }
      targets.add(
          table
              .or(() -> schema)
              .orElseThrow(
                  () ->
                      Problem.NO_SUCH_TABLE.because(
                          "there is no table or schema " + argument,
                          "Give a table as schema.table.")));
    }
    return List.copyOf(targets);
  }

  /** By SQL's rules, or else letter for letter. */
  private static Optional<Target> schema(SqlClient client, String argument) throws SQLException {
    Tokens tokens = Tokens.of(argument, Dialect.POSTGRES);
    String folded = tokens.size() == 1 && tokens.get(0).isName() ? tokens.get(0).value() : argument;
    for (String name : List.of(folded, argument)) {
      if (client.holds(
          "EXISTS (SELECT FROM pg_catalog.pg_namespace WHERE nspname::text = %s)"
              .formatted(Quote.literal(name)))) {
        return Optional.of(new Schema(Name.of(name)));
      }
    }
    return Optional.empty();
  }
}
