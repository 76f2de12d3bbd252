package dev.hindsight.grammar;

import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Asks PostgreSQL how it reads a text. The text is only ever the body of a function that is checked
 * and then undone, so none of it runs.
 */
final class Oracle {
  /** The tables that a statement can name. */
  static final List<String> TABLES = List.of("a", "b", "c", "values", "Odd name");

  private static final String FUNCTIONS =
      """
      -- The body of a polymorphic function is parsed, and nothing in it is looked up.
      CREATE FUNCTION syntax_error(body text) RETURNS text LANGUAGE plpgsql AS $$
      BEGIN
        EXECUTE format('CREATE FUNCTION probe(anyelement) RETURNS void LANGUAGE sql AS %L', body);
        RAISE SQLSTATE 'UNDO0';
      EXCEPTION
        WHEN SQLSTATE 'UNDO0' THEN RETURN NULL;
        WHEN OTHERS THEN RETURN SQLERRM;
      END $$;

      -- Any other body is analysed, which locks each table in the mode that its use needs.
      CREATE FUNCTION locks(body text) RETURNS text[] LANGUAGE plpgsql AS $$
      DECLARE
        held text[];
      BEGIN
        EXECUTE format('CREATE FUNCTION probe(int) RETURNS void LANGUAGE sql AS %L', body);
        held := ARRAY(
          SELECT CASE mode WHEN 'RowExclusiveLock' THEN 'w' ELSE 'r' END || relname
          FROM pg_locks JOIN pg_class c ON c.oid = relation
          WHERE pid = pg_backend_pid() AND relnamespace = 'public'::regnamespace);
        RAISE SQLSTATE 'UNDO0';
      EXCEPTION WHEN OTHERS THEN
        RETURN held;
      END $$""";

  /** The tables that a statement reads or writes, and those that it writes. */
  record Use(Set<String> named, Set<String> written) {}

  private final Connection connection;
  private final PreparedStatement errors;
  private final PreparedStatement locks;

  Oracle(Connection connection) throws SQLException {
    this.connection = connection;
    Sql.run(connection, FUNCTIONS, "SET client_min_messages = error");
    for (String table : TABLES) {
      // With no index, no other relation is locked.
      Sql.run(connection, "CREATE TABLE \"" + table + "\" (id int, v text)");
    }
    errors = connection.prepareStatement("SELECT syntax_error(body) FROM unnest(?::text[]) body");
    locks = connection.prepareStatement("SELECT locks(?)");
  }

  int version() throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion();
  }

  boolean parses(String text) throws SQLException {
    return errors(List.of(text)).get(0).equals("null");
  }

  /** The first token of each text, as it is written there; none if the scanner rejects it. */
  List<Optional<String>> firstTokens(List<String> texts) throws SQLException {
    // Only CHAIN can follow these words, so the error quotes whatever does.
    String start = "syntax error at or near \"";
    return errors(texts.stream().map(text -> "COMMIT AND NO " + text).toList()).stream()
        .map(
            error ->
                error.startsWith(start)
                    ? Optional.of(error.substring(start.length(), error.length() - 1))
                    : Optional.of("").filter(end -> error.equals("syntax error at end of input")))
        .toList();
  }

  /** None if PostgreSQL finds fault with the statement. */
  Optional<Use> use(String statement) throws SQLException {
    locks.setString(1, statement);
    try (ResultSet result = locks.executeQuery()) {
      result.next();
      if (result.getArray(1) == null) {
        return Optional.empty();
      }
      Use use = new Use(new TreeSet<>(), new TreeSet<>());
      for (String lock : Arrays.asList((String[]) result.getArray(1).getArray())) {
        use.named().add(lock.substring(1));
        if (lock.startsWith("w")) {
          use.written().add(lock.substring(1));
        }
      }
      return Optional.of(use);
    }
  }

  private List<String> errors(List<String> texts) throws SQLException {
    errors.setArray(1, connection.createArrayOf("text", texts.toArray(String[]::new)));
    return Sql.rows(errors.executeQuery());
  }
}
