package dev.hindsight.model;

import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;

/**
 * Random changes of the schema. They touch only the columns that they added, named x and a number.
 */
final class RandomMigrations {
  private RandomMigrations() {}

  /** The statements of one, to be run in the open transaction. */
  static List<String> next(Connection connection, Random random, Capture capture)
      throws SQLException {
    Table table = Table.any(random);
    String alter = "ALTER TABLE " + table + " ";
    List<String> added =
        Sql.rows(
            connection,
            "SELECT attname FROM pg_attribute WHERE attrelid = '%s'::regclass AND attnum > 0 AND attname LIKE 'x%%' ORDER BY attnum"
                .formatted(table));
    int number = random.nextInt(Integer.MAX_VALUE);
    if (capture == Capture.MIXED && number % 3 == 0) {
      return List.of(alter + "SET SYSTEM VERSIONING (" + capture.anyOption(random) + ")");
    }
    if (added.isEmpty()) {
      String add = alter + "ADD x" + number + " int";
      return random.nextBoolean()
          ? List.of(add)
          : List.of(add + " DEFAULT 7", CommitLog.logFilled(table, "x" + number, 7));
    }
    String column = added.get(random.nextInt(added.size()));
    return switch (random.nextInt(6)) {
      case 0 -> List.of(alter + "DROP " + column, CommitLog.logDropped(table, column));
      case 1 ->
          List.of(alter + "RENAME " + column + " TO " + Table.identity(column) + "_" + number);
      case 2 ->
          List.of(alter + "ALTER " + column + " TYPE " + (number % 2 == 0 ? "int" : "bigint"));
      case 3 -> List.of(alter + "SET SYSTEM VERSIONING (" + capture.anyOption(random) + ")");
      default ->
          List.of("UPDATE " + table + " SET " + column + " = id WHERE id % 3 = " + number % 3);
    };
  }
}
