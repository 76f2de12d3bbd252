package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.catalog.StoredSchema;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.CommandTag;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The trackings that a statement can change. To compare a table with its layout takes a millisecond
 * or two, so a plain ALTER TABLE or DROP TABLE spares the tables that it cannot reach.
 *
 * @param relations the oids of those that it can; none if that may be any
 */
record Reach(Optional<List<String>> relations) {
  /** A column of a table's row type shows that table's name. */
  private static final String NAMED =
      """
      WITH RECURSIVE family (oid) AS (
        SELECT oid FROM pg_catalog.pg_class WHERE relname = ANY (?::name[])
        UNION
        SELECT relative FROM family, LATERAL (
          SELECT inhparent FROM pg_catalog.pg_inherits WHERE inhrelid = family.oid
          UNION ALL SELECT inhrelid FROM pg_catalog.pg_inherits WHERE inhparent = family.oid OFFSET 0) AS next (relative)
      )
      SELECT ARRAY(SELECT oid::text FROM family) AS oids,
             EXISTS (SELECT FROM pg_catalog.pg_event_trigger) OR EXISTS (
               SELECT FROM pg_catalog.pg_depend
               WHERE refclassid = 'pg_catalog.pg_type'::regclass AND deptype = 'n' AND refobjid = ANY (ARRAY(
                 SELECT unnest(ARRAY[oid, typarray]) FROM pg_catalog.pg_type WHERE oid = ANY (ARRAY(
                   SELECT reltype FROM pg_catalog.pg_class WHERE oid = ANY (ARRAY(TABLE family))))))) AS reaches_others""";

  /** Call it before the statement runs. */
  static Reach of(Database database, StoredSchema schema, Tokens statement) throws SQLException {
    CommandTag tag = CommandTag.of(statement);
    if (!schema.hasRevisionTwo()
        || (tag != CommandTag.ALTER && tag != CommandTag.DROP)
        || !statement.is(1, "table")) {
      return new Reach(Optional.empty());
    }
    List<String> names =
        IntStream.range(0, statement.size())
            .mapToObj(statement::get)
            .filter(Token::isName)
            .map(Token::value)
            .toList();
    if (names.contains("cascade") || statement.is(2, "all")) {
      return new Reach(Optional.empty());
    }
    Row named = database.query(NAMED, names).get(0);
    return new Reach(Optional.of(named.list("oids")).filter(oids -> !named.flag("reaches_others")));
  }

  /**
   * Narrows a condition over {@code hindsight.tracking t}. A tracking that has lost its table or
   * its history always counts, because a name can give it another.
   */
  String narrow(String condition) {
    return relations
        .map(
            oids ->
                "CASE WHEN t.binding <> 'bound' OR ARRAY[t.source, t.history]::oid[] && (%s::oid[] || 0::oid) THEN %s END"
                    .formatted(Quote.literal(Quote.array(oids)), condition))
        .orElse(condition);
  }
}
