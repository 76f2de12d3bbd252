package dev.hindsight.internal.tracking;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.history.Template;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps a history's columns in step with its source's, without losing or rounding a value. */
final class HistoryColumns {
  private static final Pattern STRING = Pattern.compile("text|character varying(?:\\((\\d+)\\))?");
  private static final String NO_SUCH_CAST = "42846";

  /** The classes of error that mean a value did not convert: bad data, and a failed check. */
  private static final Set<String> NOT_CONVERTED = Set.of("22", "23");

  private static final String CONVERT_WHAT_FITS =
      """
      DECLARE converted ${new_type};
      BEGIN
        converted := ${forth};
        RETURN CASE WHEN NOT (${lossy}) THEN converted END;
      EXCEPTION WHEN data_exception OR integrity_constraint_violation THEN
        RETURN NULL;
      END""";

  private final Database database;
  private final Name history;
  private final int id;

  HistoryColumns(Database database, Name history, int id) {
    this.database = database;
    this.history = history;
    this.id = id;
  }

  /** Renames all at once, so that two columns can trade names. */
  void rename(Map<String, String> renamed) throws SQLException {
    List<String> present = columns().stream().map(Column::name).toList();
    List<Map.Entry<String, String>> moves =
        renamed.entrySet().stream().filter(move -> present.contains(move.getKey())).toList();
    for (int i = 0; i < moves.size(); i++) {
      rename(moves.get(i).getKey(), "hindsight move " + i);
    }
    for (int i = 0; i < moves.size(); i++) {
      String name = moves.get(i).getValue();
      if (Column.named(columns(), name).isPresent()) {
        rename(name, unusedName(name));
      }
      rename("hindsight move " + i, name);
    }
  }

  /** Keeps a column that the source no longer has, free of anything that the user may drop next. */
  void retire(String name) throws SQLException {
    Optional<Column> column = Column.named(columns(), name);
    if (column.isPresent() && column.get().notNull()) {
      alter("ALTER COLUMN " + column.get().quoted() + " DROP NOT NULL");
    }
    if (column.isPresent() && !column.get().builtIn()) {
      alter("ALTER COLUMN " + column.get().quoted() + " TYPE text");
    }
  }

  /**
   * Gives the history a column that can hold each of the source's, and returns those whose type
   * changed, each with whether all past values converted.
   */
  Map<Column, Boolean> align(List<Column> source, List<Column> key) throws SQLException {
    List<Column> stored = columns();
    Map<Column, Boolean> retyped = new HashMap<>();
    for (Column column : source) {
      Optional<Column> old = Column.named(stored, column.name());
      if (old.isEmpty()) {
        add(column);
      } else if (!holds(old.get(), column)) {
        retyped.put(column, retype(old.get(), column, key.contains(column)));
      }
    }
    return retyped;
  }

  List<Column> columns() throws SQLException {
    return Column.of(database, history.toString());
  }

  private static boolean holds(Column stored, Column column) {
    if (!stored.collation().equals(column.collation())) {
      return false;
    }
    return stored.type().equals(column.type())
        || stored.type().equals(column.baseType())
        || (length(column) > 0 && length(stored) >= length(column));
  }

  /** The longest string that a column holds, or 0 if it is not for strings. */
  private static int length(Column column) {
    Matcher type = STRING.matcher(column.type());
    if (!type.matches()) {
      return 0;
    }
    return type.group(1) == null ? Integer.MAX_VALUE : Integer.parseInt(type.group(1));
  }

  /** Past versions hold NULL there, which a domain may forbid. */
  private void add(Column column) throws SQLException {
    alter("ADD COLUMN " + column.quoted() + " " + column.baseType() + column.collation());
  }

  /** Returns whether every value converted. */
  private boolean retype(Column old, Column column, boolean inKey) throws SQLException {
    String type = column.baseType();
    String forth = cast(old.baseType(), type);
    String back = cast(type, old.baseType());
    String lossy = old.differs(old.quoted() + forth + back, old.quoted() + "::" + old.baseType());
    if (isLossless(lossy)) {
      alter(
          "ALTER COLUMN %1$s TYPE %2$s%3$s USING %1$s%4$s"
              .formatted(old.quoted(), type, column.collation(), forth));
      return true;
    }
    if (inKey) {
      throw Problem.WRONG_TYPE.because(
          "the past values of the key column " + column.quoted() + " do not convert to " + type,
          "DROP SYSTEM VERSIONING, change the column, and track it in a new history_table.");
    }
    String kept = unusedName(old.name());
    rename(old.name(), kept);
    add(column);
    Template template =
        new Template()
            .with("function", "hindsight.convert_" + id)
            .with("history", history)
            .with("old", Quote.identifier(kept))
            .with("new", column.quoted())
            .with("old_type", old.type())
            .with("new_type", type)
            .with("forth", "$1" + forth)
            .with("lossy", old.differs("converted" + back, "$1::" + old.baseType()));
    database.execute(
        template
            .with("body", Quote.body(template.fill(CONVERT_WHAT_FITS)))
            .fill(
                """
                CREATE FUNCTION ${function}(${old_type}) RETURNS ${new_type} LANGUAGE plpgsql AS ${body};
                UPDATE ${history} SET ${new} = ${function}(${old}) WHERE ${old} IS NOT NULL;
                DROP FUNCTION ${function}"""));
    retire(kept);
    database.warn(
        "some past values of %s do not convert exactly to %s, so %s keeps all of them in %s"
            .formatted(column.quoted(), type, history, Quote.identifier(kept)));
    return false;
  }

  /** The suffix that converts between two types, by way of text where they have no cast. */
  private String cast(String from, String to) throws SQLException {
    try {
      database.tentatively(() -> database.query("SELECT NULL::" + from + "::" + to + " IS NULL"));
      return "::" + to;
    } catch (SQLException e) {
      if (!NO_SUCH_CAST.equals(e.getSQLState())) {
        throw e;
      }
      return "::text::" + to;
    }
  }

  private boolean isLossless(String lossy) throws SQLException {
    try {
      return database.tentatively(
          () -> !database.holds("EXISTS (SELECT FROM " + history + " WHERE " + lossy + ")"));
    } catch (SQLException e) {
      if (e.getSQLState() == null || !NOT_CONVERTED.contains(e.getSQLState().substring(0, 2))) {
        throw e;
      }
      return false;
    }
  }

  private String unusedName(String name) throws SQLException {
    List<String> taken = new ArrayList<>(columns().stream().map(Column::name).toList());
    for (int n = 1; ; n++) {
      String candidate = Name.withSuffix(name, "_old" + (n == 1 ? "" : n));
      if (!taken.contains(candidate)) {
        return candidate;
      }
    }
  }

  private void rename(String from, String to) throws SQLException {
    alter("RENAME COLUMN " + Quote.identifier(from) + " TO " + Quote.identifier(to));
  }

  private void alter(String action) throws SQLException {
    database.execute("ALTER TABLE " + history + " " + action);
  }
}
