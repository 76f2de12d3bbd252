package dev.hindsight.internal.session;

import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.catalog.Row;
import dev.hindsight.internal.outline.CommandTag;
import dev.hindsight.internal.outline.Outline;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * The roles and actors under which a transaction may have written without capturing its keys.
 * Nothing shows which rows were whose, so they are signed only if there is one author.
 */
final class EarlierAuthors {
  private static final String AUTHOR =
      """
      SELECT coalesce(nullif(current_setting('role'), 'none'), session_user::text) AS role,
             nullif(current_setting('hindsight.actor', true), '') AS actor""";

  private record Author(String role, Optional<String> actor) {}

  private final Database database;
  private final Set<Author> authors = new HashSet<>();
  private boolean wroteSince;

  EarlierAuthors(Database database) {
    this.database = database;
  }

  /** The statement that is about to be sent may write rows whose keys are not captured. */
  void mayWrite() {
    wroteSince = true;
  }

  /** Call it before each statement of a transaction that has not failed. */
  void before(Outline statement) throws SQLException {
    if (mayChangeAuthor(statement)) {
      beforeChange();
    }
  }

  void beforeChange() throws SQLException {
    if (wroteSince) {
      authors.add(present());
      wroteSince = false;
    }
  }

  /**
   * What the recording functions must be told first, if anything: a statement with its semicolon.
   */
  String beforeRecording() throws SQLException {
    if (authors.isEmpty()) {
      return "";
    }
    Author last = present();
    // An actor that is named only after all of the writes stands for them.
    Author unnamed = new Author(last.role(), Optional.empty());
    return authors.equals(Set.of(last)) || (authors.equals(Set.of(unnamed)) && !wroteSince)
        ? ""
        : "SET LOCAL hindsight.several_authors = true; ";
  }

  private Author present() throws SQLException {
    Row row = database.query(AUTHOR).get(0);
    return new Author(row.text("role"), row.optional("actor"));
  }

  private static boolean mayChangeAuthor(Outline statement) {
    return statement.tag() == CommandTag.SET
        || statement.tag() == CommandTag.RESET
        || statement.functions().contains("set_config");
  }
}
