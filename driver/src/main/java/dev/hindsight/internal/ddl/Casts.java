package dev.hindsight.internal.ddl;

import dev.hindsight.internal.catalog.Column;
import dev.hindsight.internal.catalog.Database;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Name;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a cast from one column's type to another's does to the values at hand. */
final class Casts {
  private static final Pattern STRING = Pattern.compile("text|character varying(?:\\((\\d+)\\))?");
  private static final Pattern NUMERIC = Pattern.compile("numeric(?:\\((\\d+),(-?\\d+)\\))?");
  private static final Pattern PRECISION =
      Pattern.compile("(timestamp|time|interval|bit varying)(?:\\((\\d+)\\))?(| with.* time zone)");
  private static final List<String> INTEGERS = List.of("smallint", "integer", "bigint");

  /** The classes of error that mean a value did not convert: bad data, and a failed check. */
  private static final Set<String> NOT_CONVERTED = Set.of("22", "23");

  /** NULL, zero and false come out the same under most conversions, so they prove none. */
  private static final String EVIDENCE =
      """
      (SELECT %s FROM (
         SELECT count(*) FILTER (WHERE NOT differs AND telling), count(*) FILTER (WHERE differs)
         FROM (SELECT %s, %s::text !~ '^([0.]*|false)$' FROM %s) AS pair (differs, telling)) AS evidence (agreeing, differing))""";

  /** How much of the evidence must be for a cast. */
  enum Proof {
    ALL("agreeing > 0 AND differing = 0"),
    /** Some rows may have been written since their last version. */
    MOST("agreeing > differing"),
    NONE_AGAINST("agreeing >= differing");

    private final String condition;

    Proof(String condition) {
      this.condition = condition;
    }
  }

  private final Database database;

  Casts(Database database) {
    this.database = database;
  }

  /** Whether the history's column can hold the source's as it is. */
  static boolean holds(Column stored, Column column) {
    return stored.collation().equals(column.collation())
        && (stored.type().equals(column.type())
            || stored.type().equals(column.baseType())
            || (length(column) > 0 && length(stored) >= length(column)));
  }

  /** Whether the new type is the old one with more room, or another collation or domain. */
  static boolean widens(Column stored, Column column) {
    String from = stored.baseType();
    String to = column.baseType();
    Matcher narrow = NUMERIC.matcher(from);
    Matcher wide = NUMERIC.matcher(to);
    if (narrow.matches() && wide.matches() && narrow.group(1) != null) {
      return wide.group(1) == null
          || (Integer.parseInt(wide.group(1)) >= Integer.parseInt(narrow.group(1))
              && Integer.parseInt(wide.group(2)) >= Integer.parseInt(narrow.group(2)));
    }
    return from.equals(to)
        || (length(stored) > 0 && length(column) >= length(stored))
        || (INTEGERS.contains(from) && INTEGERS.indexOf(to) > INTEGERS.indexOf(from));
  }

  /**
   * Whether the new type only allows more, so that PostgreSQL leaves every value as it is stored.
   */
  static boolean keepsValues(Column stored, Column column) {
    Matcher from = PRECISION.matcher(stored.baseType());
    Matcher to = PRECISION.matcher(column.baseType());
    if (from.matches() && to.matches()) {
      return from.group(1).equals(to.group(1))
          && from.group(3).equals(to.group(3))
          && (to.group(2) == null
              || (from.group(2) != null
                  && Integer.parseInt(to.group(2)) >= Integer.parseInt(from.group(2))));
    }
    return widens(stored, column)
        && (stored.baseType().equals(column.baseType()) || !INTEGERS.contains(column.baseType()))
        && (!rescales(stored, column) || column.baseType().equals("numeric"));
  }

  /** Whether it changes how many decimals a number has, as a change of its unit would. */
  static boolean rescales(Column stored, Column column) {
    Matcher from = NUMERIC.matcher(stored.baseType());
    Matcher to = NUMERIC.matcher(column.baseType());
    return from.matches() && to.matches() && !Objects.equals(from.group(2), to.group(2));
  }

  /** The suffix that converts between two types, by way of text where they have no cast. */
  String suffix(Column from, Column to) throws SQLException {
    try {
      database.tentatively(
          () ->
              database.query(
                  "SELECT NULL::" + from.baseType() + "::" + to.baseType() + " IS NULL"));
      return "::" + to.baseType();
    } catch (SQLException e) {
      if (!Problem.CANNOT_CAST.matches(e)) {
        throw e;
      }
      return "::text::" + to.baseType();
    }
  }

  /** A condition: the stored value does not come back unchanged from the column's type. */
  String lossy(Column stored, Column column) throws SQLException {
    return stored.differs(
        stored.quoted() + suffix(stored, column) + suffix(column, stored),
        stored.quoted() + "::" + stored.baseType());
  }

  /** Whether every past value converts, and back unchanged. */
  boolean isLossless(Name history, Column stored, Column column) throws SQLException {
    return keepsValues(stored, column)
        || changesSome(history, stored, column).equals(Optional.of(false));
  }

  /** Whether every past value converts, but some of them with a loss. */
  boolean rounds(Name history, Column stored, Column column) throws SQLException {
    return changesSome(history, stored, column).orElse(false);
  }

  /**
   * Whether the rows of a FROM list show that the new values are the old ones cast. They cannot for
   * a cast to or from an instant, since zones that agree in winter can differ in summer.
   */
  boolean explains(Proof proof, String rows, Column from, String old, Column to, String now)
      throws SQLException {
    if (from.baseType().endsWith(" with time zone") != to.baseType().endsWith(" with time zone")) {
      return false;
    }
    String differs = to.differs(old + suffix(from, to), now + "::" + to.baseType());
    return attempt(EVIDENCE.formatted(proof.condition, differs, old, rows)).orElse(false);
  }

  private Optional<Boolean> changesSome(Name history, Column stored, Column column)
      throws SQLException {
    return attempt("EXISTS (SELECT FROM " + history + " WHERE " + lossy(stored, column) + ")");
  }

  /** The condition's answer, or none if a value in it does not convert. */
  private Optional<Boolean> attempt(String condition) throws SQLException {
    try {
      return Optional.of(database.tentatively(() -> database.holds(condition)));
    } catch (SQLException e) {
      if (e.getSQLState() == null || !NOT_CONVERTED.contains(e.getSQLState().substring(0, 2))) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** The longest string that a column holds, or 0 if it is not for strings. */
  private static int length(Column column) {
    Matcher type = STRING.matcher(column.type());
    if (!type.matches()) {
      return 0;
    }
    return type.group(1) == null ? Integer.MAX_VALUE : Integer.parseInt(type.group(1));
  }
}
