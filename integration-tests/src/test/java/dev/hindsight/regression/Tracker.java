package dev.hindsight.regression;

import com.google.common.base.Splitter;
import dev.hindsight.testing.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Tracks each table as soon as it has a primary key, and drops the history of each table that is
 * gone. It works in the test's own session, so that it sees an open transaction's tables too.
 */
final class Tracker implements Tap.Observer {
  private static final Pattern MAY_CHANGE_TABLES =
      Pattern.compile("(CREATE (TABLE|SCHEMA)|ALTER|DROP|DO|CALL|COMMIT)\\b");

  /** Each row is a statement, and something that changes when it is worth trying again. */
  private static final String WORK =
      """
      WITH period AS MATERIALIZED (SELECT source::oid, history::oid, ended_at FROM hindsight.tracking)
      SELECT format('DROP TABLE %%s', c.oid::regclass), concat_ws(' ', c.oid, c.xmin, current_user), 1, c.oid
      FROM pg_catalog.pg_class c
      WHERE c.oid IN (SELECT history FROM period EXCEPT SELECT history FROM period WHERE ended_at IS NULL)
      UNION ALL
      SELECT format('ALTER TABLE %%s ADD SYSTEM VERSIONING%s', c.oid::regclass), concat_ws(' ', c.oid, c.xmin, current_user), 2, c.oid
      FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_class c ON c.oid = k.conrelid
      WHERE k.contype = 'p' AND c.oid >= %d AND c.relpersistence <> 't' AND NOT c.relispartition
        AND c.relnamespace <> 'hindsight'::regnamespace AND pg_has_role(c.relowner, 'USAGE')
        AND c.oid NOT IN (SELECT source FROM period WHERE ended_at IS NULL)
      ORDER BY 3, 2""";

  private static final String TRACKED =
      """
      SELECT source_name, history_name, (parse_ident(source_name))[2]
      FROM hindsight.tracking WHERE ended_at IS NULL""";

  private static final String LEFT =
      """
      SELECT lower(c.relname), c.oid, source, history FROM hindsight.tracking JOIN pg_class c ON c.oid = source
      WHERE ended_at IS NULL AND c.relname <> 'hindsight_first'""";

  private static final String UNTRACK =
      "BEGIN; SET LOCAL SESSION AUTHORIZATION DEFAULT; ALTER TABLE %s DROP SYSTEM VERSIONING; DROP TABLE %s; COMMIT";

  private final String options;
  private final RunLog log;
  private final Audit audit;
  private final Set<String> tried = new HashSet<>();
  private final Set<String> released = new HashSet<>();
  private String test = "";

  Tracker(String options, RunLog log, Audit audit) {
    this.options = options;
    this.log = log;
    this.audit = audit;
  }

  void start(String name) {
    test = name;
    audit.start(name);
  }

  /**
   * Each tracked table makes all DDL slower, so this lets go of those that the later tests do not
   * name.
   */
  void finish(Connection admin, Set<String> laterWords) throws SQLException {
    audit.everything();
    for (String row : Sql.rows(admin, LEFT)) {
      List<String> table = Splitter.on('|').splitToList(row);
      if (!laterWords.contains(table.get(0))) {
        released.add(table.get(1));
        Sql.run(admin, UNTRACK.formatted(table.get(2), table.get(3)));
      }
    }
  }

  @Override
  public void before(String request, boolean idle) throws SQLException {
    audit.before(request, idle);
  }

  @Override
  public void after(String request, RawAnswer answer, Wire session)
      throws IOException, SQLException {
    if (answer.isIdle()) {
      audit.afterTransaction();
    }
    if (answer.isAborted()
        || answer.tags().noneMatch(tag -> MAY_CHANGE_TABLES.matcher(tag).lookingAt())) {
      return;
    }
    String work = WORK.formatted(options.replace("'", "''"), Oids.FIRST);
    for (List<String> row : session.ask(work).rows()) {
      String sql = row.get(0);
      if (!tried.contains(row.get(1)) && !released.contains(row.get(3))) {
        RawAnswer outcome = attempt(sql, session, answer.isIdle());
        if (outcome.error().isPresent()) {
          tried.add(row.get(1));
          log.untrackable().add(LoggedExchange.of(test + ": " + sql, outcome, List.of(), "\0\0"));
        } else if (sql.startsWith("ALTER")) {
          log.tracked().add(test + ": " + sql);
        }
      }
    }
  }

  /** Stops tracking the tables that the refusal names, until the next DDL. */
  @Override
  public void remedy(Message refusal, Wire session) throws IOException, SQLException {
    audit.everything();
    for (List<String> table : session.ask(TRACKED).rows()) {
      if (Pattern.compile("\\." + Pattern.quote(table.get(2)) + "(_snapshot)?\\b")
          .matcher(Refusal.text(refusal))
          .find()) {
        session.ask(UNTRACK.formatted(table.get(0), table.get(1))).rows();
      }
    }
  }

  private static RawAnswer attempt(String sql, Wire session, boolean idle) throws IOException {
    if (idle) {
      return session.ask(sql);
    }
    session.ask("SAVEPOINT hindsight_regression").rows();
    RawAnswer outcome = session.ask(sql);
    if (outcome.isAborted()) {
      session.ask("ROLLBACK TO hindsight_regression").rows();
    }
    session.ask("RELEASE hindsight_regression").rows();
    return outcome;
  }
}
