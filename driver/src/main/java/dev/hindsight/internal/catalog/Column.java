package dev.hindsight.internal.catalog;

import dev.hindsight.internal.lexer.Quote;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A column, with what is needed to copy and compare it. Types are SQL that holds under any
 * search_path.
 *
 * @param baseType the type under its domains, which can always hold NULL
 * @param collation a COLLATE clause, or empty
 * @param equals its type's equality operator
 * @param enums the enum types that its values hold
 */
public record Column(
    int number,
    String name,
    String type,
    String baseType,
    String collation,
    String equals,
    Set<Trait> traits,
    List<String> enums) {

  /** What may be true of a column. Each has a column of its name in the query that loads it. */
  public enum Trait {
    /** Values that are equal are also interchangeable. */
    TRUE_EQUALITY,
    /** Its type is one of PostgreSQL's own. */
    BUILT_IN,
    NOT_NULL,
    /** A row that does not mention it gets a value all the same. */
    FILLED,
    /** GROUP BY takes it, which it does not for json. */
    SORTABLE,
    GENERATED,
    ALWAYS_IDENTITY
  }

  private static final String QUERY =
      """
      WITH RECURSIVE col AS (
        SELECT * FROM pg_catalog.pg_attribute
        WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped
      ), base(attnum, type, typmod, depth) AS (
        SELECT attnum, atttypid, atttypmod, 0 FROM col
        UNION ALL
        SELECT attnum, typbasetype, typtypmod, depth + 1
        FROM base JOIN pg_catalog.pg_type t ON t.oid = base.type AND typtype = 'd'
      ), named AS (
        SELECT base.*, typtype, n.nspname = 'pg_catalog' AS built_in,
               CASE WHEN n.nspname <> 'pg_catalog' AND pg_type_is_visible(
                      CASE WHEN typcategory = 'A' AND typtype = 'b' THEN typelem ELSE t.oid END)
                    THEN quote_ident(n.nspname) || '.' ELSE '' END
                 -- Under quote_all_identifiers, text would read "text".
                 || CASE WHEN n.nspname = 'pg_catalog' AND typname !~ '^_?(char|bit)$'
                         THEN replace(format_type(base.type, base.typmod), '"', '')
                         ELSE format_type(base.type, base.typmod) END AS name
        FROM base JOIN pg_catalog.pg_type t ON t.oid = base.type
        JOIN pg_catalog.pg_namespace n ON n.oid = typnamespace
      ), part(attnum, type, coll) AS (
        SELECT attnum, atttypid, attcollation FROM col
        UNION
        SELECT part.attnum, inside.*
        FROM part JOIN pg_catalog.pg_type t ON t.oid = part.type, LATERAL (
          SELECT typbasetype, part.coll WHERE typtype = 'd'
          UNION ALL SELECT typelem, part.coll WHERE typcategory = 'A' AND typtype = 'b'
          UNION ALL SELECT rngsubtype, rngcollation FROM pg_catalog.pg_range WHERE rngtypid = t.oid
          UNION ALL SELECT atttypid, attcollation FROM pg_catalog.pg_attribute
                    WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped) inside
      )
      SELECT col.attnum, col.attname, own.name AS type, bare.name AS base_type, own.built_in,
             col.attnotnull AS not_null, col.atthasdef OR col.attidentity <> '' OR own.typtype = 'd' AS filled,
             col.attgenerated <> '' AS generated, col.attidentity = 'a' AS always_identity,
             ARRAY(SELECT DISTINCT format('%I.%I', n.nspname, t.typname)
                   FROM part JOIN pg_catalog.pg_type t ON t.oid = part.type AND typtype = 'e'
                   JOIN pg_catalog.pg_namespace n ON n.oid = typnamespace WHERE part.attnum = col.attnum) AS enums,
             NOT EXISTS (
               SELECT FROM part JOIN pg_catalog.pg_type t ON t.oid = part.type
               WHERE part.attnum = col.attnum AND typtype = 'b' AND typcategory IN ('U', 'G') AND NOT EXISTS (
                 SELECT FROM pg_catalog.pg_opclass JOIN pg_catalog.pg_am am ON am.oid = opcmethod
                 WHERE amname = 'btree' AND opcintype = t.oid AND opcdefault)) AS sortable,
             (SELECT format(' COLLATE %I.%I', n.nspname, collname)
              FROM pg_catalog.pg_collation c JOIN pg_catalog.pg_namespace n ON n.oid = collnamespace
              WHERE c.oid = col.attcollation AND collname <> 'default') AS collate_clause,
             (SELECT format('OPERATOR(%I.%s)', n.nspname, oprname)
              FROM pg_catalog.pg_opclass
              JOIN pg_catalog.pg_am am ON am.oid = opcmethod AND amname = 'btree'
              JOIN pg_catalog.pg_amop ON amopfamily = opcfamily AND amopstrategy = 3
                                     AND amoplefttype = opcintype AND amoprighttype = opcintype
              JOIN pg_catalog.pg_operator o ON o.oid = amopopr
              JOIN pg_catalog.pg_namespace n ON n.oid = oprnamespace AND n.nspname <> 'pg_catalog'
              WHERE opcintype = bare.type AND opcdefault) AS equals,
             NOT EXISTS (
               SELECT FROM part JOIN pg_catalog.pg_type t ON t.oid = part.type
               WHERE part.attnum = col.attnum
                 AND (part.coll IN (SELECT oid FROM pg_catalog.pg_collation WHERE NOT collisdeterministic)
                      OR (typtype NOT IN ('d', 'r', 'c') AND typcategory <> 'A' AND t.oid <> ALL (
                        '{bool,int2,int4,int8,numeric,float4,float8,text,varchar,bpchar,bytea,uuid,
                          date,time,timestamp,timestamptz,jsonb}'::regtype[])))) AS true_equality
      FROM col
      JOIN named own ON own.attnum = col.attnum AND own.depth = 0
      JOIN named bare ON bare.attnum = col.attnum AND bare.typtype <> 'd'
      ORDER BY col.attnum
      """;

  /** The columns of a table, named by SQL or by its oid. */
  public static List<Column> of(Database database, String table) throws SQLException {
    return database.query(QUERY, table).stream()
        .map(
            row ->
                new Column(
                    row.integer("attnum"),
                    row.text("attname"),
                    row.text("type"),
                    row.text("base_type"),
                    row.optional("collate_clause").orElse(""),
                    row.optional("equals").orElse("="),
                    row.flags(Trait.class),
                    row.list("enums")))
        .toList();
  }

  public static Optional<Column> named(List<Column> columns, String name) {
    return columns.stream().filter(column -> column.name.equals(name)).findFirst();
  }

  public boolean trueEquality() {
    return traits.contains(Trait.TRUE_EQUALITY);
  }

  public boolean builtIn() {
    return traits.contains(Trait.BUILT_IN);
  }

  public boolean notNull() {
    return traits.contains(Trait.NOT_NULL);
  }

  public boolean filled() {
    return traits.contains(Trait.FILLED);
  }

  public boolean sortable() {
    return traits.contains(Trait.SORTABLE);
  }

  public boolean generated() {
    return traits.contains(Trait.GENERATED);
  }

  public boolean alwaysIdentity() {
    return traits.contains(Trait.ALWAYS_IDENTITY);
  }

  public String quoted() {
    return Quote.identifier(name);
  }

  /** SQL that is true where two values of this column's type are not the same; never NULL. */
  public String differs(String a, String b) {
    // *<> compares stored bytes, and so works for every type.
    return trueEquality()
        ? a + " IS DISTINCT FROM " + b
        : "ROW(" + a + ")::record *<> ROW(" + b + ")::record";
  }
}
