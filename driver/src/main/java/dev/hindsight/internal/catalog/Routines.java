package dev.hindsight.internal.catalog;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Sets;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Tokens;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The names of the functions, procedures and views that may write, or commit, judged by the words
 * of their source. When unsure it says yes: overloads count as one, and a mention counts as a call.
 *
 * @param migrating those that may run DDL
 * @param users for each name, the routines and views that mention it
 * @param opaque those whose source does not show what they read
 */
public record Routines(
    Set<String> writing,
    Set<String> committing,
    Set<String> migrating,
    ImmutableSetMultimap<String, String> users,
    Set<String> opaque) {
  public static final Routines NONE =
      new Routines(Set.of(), Set.of(), Set.of(), ImmutableSetMultimap.of(), Set.of());

  /** The name that stands for all event triggers. */
  public static final String EVENT_TRIGGER = "an event trigger";

  /** Changes whenever a user's routine or view does. Objects from initdb have oids below 16384. */
  static final String VERSION =
      """
      concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), current_database(),
        (SELECT sum(hashtext(oid || ' ' || xmin)) FROM pg_catalog.pg_proc
         WHERE oid >= 16384 AND pronamespace <> 'hindsight'::regnamespace AND NOT starts_with(proname, 'hindsight_tracks_')),
        (SELECT sum(hashtext(oid || ' ' || xmin)) FROM pg_catalog.pg_rewrite WHERE oid >= 16384),
        (SELECT sum(hashtext(oid || ' ' || xmin)) FROM pg_catalog.pg_policy),
        (SELECT sum(hashtext(oid || ' ' || xmin)) FROM pg_catalog.pg_event_trigger))
      """;

  private static final String SOURCES =
      """
      SELECT p.proname AS name, p.prokind = 'p' AS is_procedure,
             CASE WHEN l.lanname IN ('sql', 'plpgsql') OR p.prokind = 'a'
                  THEN coalesce(pg_get_function_sqlbody(p.oid), p.prosrc) END AS source,
             -- Those of default arguments, and an aggregate's own.
             ARRAY(SELECT u.proname::text FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_proc u ON u.oid = d.refobjid
                   WHERE d.classid = p.tableoid AND d.objid = p.oid AND d.refclassid = p.tableoid) AS uses
      FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = p.prolang
      WHERE p.oid >= 16384 AND p.pronamespace <> 'hindsight'::regnamespace AND NOT starts_with(p.proname, 'hindsight_tracks_')
        AND (l.lanname NOT IN ('c', 'internal') OR p.prorettype = 'trigger'::regtype OR p.prokind = 'a')
      UNION ALL
      SELECT v.relname, false, '', array_agg(coalesce(p.proname, u.relname)::text)
      FROM pg_catalog.pg_rewrite r
      JOIN pg_catalog.pg_class v ON v.oid = r.ev_class AND v.relkind IN ('v', 'm')
      JOIN pg_catalog.pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid
      LEFT JOIN pg_catalog.pg_proc p ON d.refclassid = p.tableoid AND d.refobjid = p.oid
      LEFT JOIN pg_catalog.pg_class u
        ON d.refclassid = u.tableoid AND d.refobjid = u.oid AND u.oid <> v.oid
      WHERE r.oid >= 16384 AND coalesce(p.oid, u.oid) IS NOT NULL
      GROUP BY v.relname
      UNION ALL
      SELECT c.relname, false, '', ARRAY[p.proname::text]
      FROM pg_catalog.pg_policy y
      JOIN pg_catalog.pg_class c ON c.oid = y.polrelid
      JOIN pg_catalog.pg_depend d ON d.classid = y.tableoid AND d.objid = y.oid
      JOIN pg_catalog.pg_proc p ON d.refclassid = p.tableoid AND d.refobjid = p.oid AND p.provolatile = 'v'
      UNION ALL
      SELECT '%s', false, '', ARRAY[p.proname::text]
      FROM pg_catalog.pg_event_trigger e JOIN pg_catalog.pg_proc p ON p.oid = e.evtfoid
      """
          .formatted(EVENT_TRIGGER);

  /** PostgreSQL's own functions that run a query given as text. */
  private static final Set<String> RUN_QUERIES =
      Set.of("table_to_xml", "query_to_xml", "query_to_xml_and_xmlschema", "ts_stat", "crosstab");

  private static final Pattern CHANGES_LOOKUP_SETTINGS =
      Pattern.compile(
          "(?i)hindsight\\.as_of|search_path|set\\s+(\\w+\\s+)?(schema|role)|set_config\\s*\\(\\s*[^'\\s]");

  /** Also inside strings, which EXECUTE may run. */
  private static final Pattern DDL = Pattern.compile("(?i)\\b(alter|drop|create|grant|revoke)\\s");

  private static final Pattern OF_ROWS =
      Pattern.compile(
          "(?i)\\s*(select|with|insert|update|delete|merge|truncate|refresh|analyze)\\s");

  private static final Set<String> WRITES =
      Set.of(
          "insert",
          "update",
          "delete",
          "merge",
          "truncate",
          "copy",
          "execute",
          "alter",
          "drop",
          "do",
          "reset");
  private static final Set<String> ENDS_TRANSACTION = Set.of("commit", "rollback");

  /** Reading every source is slow, so the connections of a process share the result. */
  private static final Cache<String, Routines> BY_VERSION =
      CacheBuilder.newBuilder().maximumSize(64).build();

  static Routines load(Database database, String version) throws SQLException {
    Routines routines = BY_VERSION.getIfPresent(version);
    if (routines == null) {
      routines = analyse(database.query(SOURCES));
      BY_VERSION.put(version, routines);
    }
    return routines;
  }

  /** Whether running this code, the body of a DO block, may end the transaction. */
  public boolean commits(String source) {
    Tokens tokens = Tokens.of(source, Dialect.POSTGRES);
    return endsTransaction(tokens) || names(tokens).stream().anyMatch(committing::contains);
  }

  /** The routines and views that may read one of these tables, and the tables themselves. */
  Set<String> reading(Set<String> tables) {
    return withUsers(Sets.union(tables, opaque), users);
  }

  private static Routines analyse(List<Row> rows) {
    Multimap<String, String> users = HashMultimap.create();
    Set<String> writing = new HashSet<>(RUN_QUERIES);
    Set<String> migrating = new HashSet<>();
    Set<String> committing = new HashSet<>();
    Set<String> procedures = new HashSet<>();
    Set<String> opaque = new HashSet<>(RUN_QUERIES);
    for (Row row : rows) {
      String name = row.text("name");
      Tokens tokens = Tokens.of(row.optional("source").orElse(""), Dialect.POSTGRES);
      Set<String> used = names(tokens);
      used.addAll(row.list("uses"));
      used.forEach(other -> users.put(other, name));
      // Code in another language cannot be read, so it may do anything.
      boolean unreadable = row.optional("source").isEmpty();
      if (unreadable || used.contains("execute")) {
        opaque.add(name);
      }
      // A change of search_path, role or as_of is no write, but the session must hear of it.
      if (unreadable
          || used.stream().anyMatch(WRITES::contains)
          || CHANGES_LOOKUP_SETTINGS.matcher(tokens.source()).find()) {
        writing.add(name);
      }
      if (DDL.matcher(tokens.source()).find() || executesUnknownText(tokens)) {
        writing.add(name);
        migrating.add(name);
      }
      if (row.flag("is_procedure")) {
        procedures.add(name);
        if (unreadable || endsTransaction(tokens)) {
          committing.add(name);
        }
      }
    }
    Set<String> mayCommit = withUsers(committing, users);
    mayCommit.retainAll(procedures);
    return new Routines(
        Set.copyOf(withUsers(writing, users)),
        Set.copyOf(mayCommit),
        Set.copyOf(withUsers(migrating, users)),
        ImmutableSetMultimap.copyOf(users),
        Set.copyOf(opaque));
  }

  private static Set<String> withUsers(Set<String> names, Multimap<String, String> users) {
    Set<String> all = new HashSet<>(names);
    Deque<String> unvisited = new ArrayDeque<>(names);
    while (!unvisited.isEmpty()) {
      users.get(unvisited.pop()).stream().filter(all::add).forEach(unvisited::push);
    }
    return all;
  }

  private static Set<String> names(Tokens tokens) {
    Set<String> names = new HashSet<>();
    for (int i = 0; i < tokens.size(); i++) {
      if (tokens.get(i).isName()) {
        names.add(tokens.get(i).value());
      }
    }
    return names;
  }

  /** Whether an EXECUTE runs text that does not plainly begin as a query or a write does. */
  private static boolean executesUnknownText(Tokens tokens) {
    for (int i = 0; i < tokens.size(); i++) {
      if (tokens.is(i, "execute")
          && !tokens.is(i - 1, "query")
          && tokens
              .string(tokens.skip(i + 1, "format", "("))
              .filter(text -> OF_ROWS.matcher(text).lookingAt())
              .isEmpty()) {
        return true;
      }
    }
    return false;
  }

  private static boolean endsTransaction(Tokens tokens) {
    for (int i = 0; i < tokens.size(); i++) {
      if (ENDS_TRANSACTION.contains(tokens.word(i)) && !tokens.is(i - 1, "on")) {
        return true;
      }
    }
    return false;
  }
}
