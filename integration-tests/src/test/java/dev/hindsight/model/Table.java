package dev.hindsight.model;

import static java.util.stream.Collectors.joining;

import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** The tracked tables that the workload writes. Each has a trait that recording must cope with. */
enum Table {
  /** The parent of two others. */
  ACCOUNT("id", "id int PRIMARY KEY, v int, note text", ""),
  /** Follows its parent's deletes and key changes. */
  ENTRY(
      "id",
      "id int PRIMARY KEY, v int, account int REFERENCES account ON UPDATE CASCADE ON DELETE CASCADE",
      ""),
  /** Has a key of two columns, text with awkward characters among them, and deletion records. */
  LABEL(
      "name, id",
      "name text, id int, v int, account int REFERENCES account ON UPDATE SET NULL ON DELETE SET NULL,"
          + " PRIMARY KEY (name, id)",
      "hard_deletes = 'new_record'"),
  /** Has no constraint, so only Hindsight keeps its key unique. */
  SLOT("id", "id int NOT NULL, v int", "unique_key = 'id'"),
  /** Is partitioned by its key, so a key change can move a row, and has a trigger that writes. */
  READING("id", "id int PRIMARY KEY, v int", ""),
  /** One row for each transaction whose outcome a client has written down. */
  RECEIPT("id", "id bigint PRIMARY KEY", "");

  /** The column with the microsecond at which a row was written, by the database's clock. */
  static final String WRITTEN = "written";

  private static final String ROUTINES =
      """
      CREATE FUNCTION transfer(payer int, payee int, amount int) RETURNS void LANGUAGE plpgsql AS $$
      BEGIN
        UPDATE account SET v = v - amount, written = DEFAULT WHERE id = payer;
        UPDATE account SET v = v + amount, written = DEFAULT WHERE id = payee;
      END $$;
      CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        UPDATE slot SET v = v + 1 WHERE id = NEW.id;
        RETURN NULL;
      END $$;
      CREATE TRIGGER tally AFTER UPDATE OF id ON reading FOR EACH ROW EXECUTE FUNCTION tally();
      CREATE VIEW small_entry AS SELECT id, account FROM entry WHERE id < 6""";

  private final String key;
  private final String columns;
  private final String options;

  Table(String key, String columns, String options) {
    this.key = key;
    this.columns = columns;
    this.options = options;
  }

  /** Makes and tracks them all, and starts the log of what commits from then on. */
  static void createAll(Connection direct, Connection hindsight) throws SQLException {
    createAll(direct, hindsight, Capture.PROXY);
  }

  static void createAll(Connection direct, Connection hindsight, Capture capture)
      throws SQLException {
    for (Table table : values()) {
      Sql.run(
          direct,
          "CREATE TABLE %s (%s, %s bigint DEFAULT extract(epoch FROM clock_timestamp()) * 1e6) %s"
              .formatted(
                  table, table.columns, WRITTEN, table == READING ? "PARTITION BY HASH (id)" : ""),
          "ALTER TABLE " + table + " REPLICA IDENTITY FULL");
    }
    for (int part = 0; part < 2; part++) {
      Sql.run(
          direct,
          "CREATE TABLE reading_%1$d PARTITION OF reading FOR VALUES WITH (MODULUS 2, REMAINDER %1$d)"
              .formatted(part),
          "ALTER TABLE reading_" + part + " REPLICA IDENTITY FULL");
    }
    Sql.run(
        direct,
        ROUTINES,
        "CREATE INDEX ON slot (id)",
        "ALTER DATABASE " + direct.getCatalog() + " SET deadlock_timeout = '10ms'");
    Sql.run(hindsight, "BEGIN");
    for (Table table : values()) {
      Sql.run(
          hindsight,
          "ALTER TABLE " + table + " ADD SYSTEM VERSIONING " + capture.with(table, table.options));
    }
    Sql.run(hindsight, "COMMIT");
    CommitLog.start(direct);
  }

  /** Any but the receipts. */
  static Table any(Random random) {
    List<Table> tables = List.of(ACCOUNT, ENTRY, LABEL, SLOT, READING);
    return tables.get(random.nextInt(tables.size()));
  }

  /** The table that has this name, or a partition of this name. */
  static Optional<Table> holding(String name) {
    String parent = name.replaceFirst("_\\d$", "");
    return Arrays.stream(values()).filter(table -> table.toString().equals(parent)).findAny();
  }

  /** A column keeps the part of its name before the underscore through every rename. */
  static String identity(String column) {
    return column.replaceFirst("_.*", "");
  }

  String keyOf(Map<String, String> row) {
    return Arrays.stream(key.split(", ", -1)).map(row::get).collect(joining("/"));
  }

  boolean marksDeletes() {
    return options.contains("new_record");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
