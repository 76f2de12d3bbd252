package dev.hindsight.model;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Random writes by every write path, over so few keys that clients keep meeting. */
final class RandomWrites {
  private static final int KEYS = 12;
  private static final List<String> NAMES = List.of("a", "b,\"c\"", "it's (\\)", "é{}");
  private static final Pattern BLANK = Pattern.compile("#[kvn]");

  /** #k is a key, #v a small value and #n a name. @ is any table with an integer key. */
  private static final List<String> FORMS =
      """
      INSERT INTO account (id, v) VALUES (#k, #v), (#k, #v), (#k, #v) ON CONFLICT DO NOTHING
      INSERT INTO account (id, v, note) VALUES (#k, #v, #n) ON CONFLICT (id) DO UPDATE SET v = excluded.v, note = excluded.note
      INSERT INTO account (id, v) VALUES (#k, #v) ON CONFLICT (id) DO UPDATE SET id = #k
      INSERT INTO entry (id, v, account) SELECT #k, #v, id FROM account WHERE id >= #k LIMIT 1 ON CONFLICT (id) DO UPDATE SET account = excluded.account
      INSERT INTO entry (id, v, account) SELECT id, v, id FROM account WHERE id % 3 = #v ON CONFLICT DO NOTHING
      INSERT INTO label (name, id, v, account) SELECT #n, id % 3, #v, id FROM account WHERE id = #k ON CONFLICT (name, id) DO UPDATE SET v = excluded.v, account = excluded.account
      INSERT INTO reading (id, v) SELECT n, #v FROM generate_series(#k, #k) n ON CONFLICT (id) DO UPDATE SET v = reading.v + 1
      INSERT INTO slot (id, v) SELECT n, #v FROM generate_series(#k, #k) n WHERE n NOT IN (SELECT id FROM slot)
      INSERT INTO @ (id, v) VALUES (#k, #v)
      INSERT INTO @ (id, v) VALUES (#k, #v) RETURNING v
      UPDATE @ SET v = v + 1, written = DEFAULT WHERE id = #k
      UPDATE @ SET v = v + 1, written = DEFAULT WHERE id = #k RETURNING id, v
      UPDATE @ SET v = #v WHERE id = #k
      UPDATE @ SET v = nullif(#v, 0) WHERE id BETWEEN #k AND #k
      UPDATE @ SET v = v WHERE id < #k
      UPDATE @ SET id = #k, written = DEFAULT WHERE id = #k
      UPDATE @ AS t SET id = 11 - t.id WHERE t.id % 4 = #v
      UPDATE @ t SET v = a.v FROM account a WHERE a.id = t.id AND a.id > #k
      UPDATE account t SET id = #k FROM entry e WHERE e.account = t.id AND e.id = #k
      UPDATE label SET name = #n WHERE id = #v AND name = #n
      UPDATE label SET v = #v, written = DEFAULT WHERE name = #n
      UPDATE reading_0 SET v = #v WHERE id > #k
      UPDATE small_entry SET account = NULL WHERE id = #k
      DELETE FROM @ WHERE id = #k
      DELETE FROM @ WHERE id % 6 = #k RETURNING id
      DELETE FROM label WHERE name = #n AND id <> #v
      DELETE FROM entry USING account a WHERE a.id = account AND a.id = #k
      WITH gone AS (DELETE FROM entry WHERE id = #k RETURNING id, v) INSERT INTO reading (id, v) TABLE gone ON CONFLICT DO NOTHING
      WITH unread AS (UPDATE reading SET v = #v WHERE id = #k) UPDATE account SET note = #n WHERE id = #k
      SELECT transfer(#k, #k, #v)
      EXPLAIN ANALYZE UPDATE @ SET v = #v WHERE id = #k
      DO $$BEGIN UPDATE @ SET v = #v WHERE id = #k; DELETE FROM label WHERE id = #v AND v = #v; END$$
      DO $$BEGIN UPDATE @ SET id = #k WHERE id = #k; PERFORM 1 / #v; EXCEPTION WHEN division_by_zero THEN NULL; END$$
      UPDATE @ SET v = #v WHERE id = #k; DELETE FROM @ WHERE id = #k
      UPDATE @ SET v = #v WHERE id = #k; SET CONSTRAINTS ALL IMMEDIATE; UPDATE @ SET v = v + 1 WHERE id = #k
      """
          .lines()
          .toList();

  private static final String MERGE =
      "MERGE INTO reading r USING (SELECT #k AS id) s ON r.id = s.id WHEN MATCHED AND r.v = #v THEN DELETE"
          + " WHEN MATCHED THEN UPDATE SET v = #v WHEN NOT MATCHED THEN INSERT (id, v) VALUES (s.id, 0)";
  private static final List<Table> KEYED_BY_NUMBER =
      List.of(Table.ACCOUNT, Table.ENTRY, Table.SLOT, Table.READING);

  private final Random random;
  private final Consumer<String> trace;

  /** The trace is shown each statement, with its values. */
  RandomWrites(Random random, Consumer<String> trace) {
    this.random = random;
    this.trace = trace;
  }

  /** Runs one as plain text, as a prepared statement or as a batch. */
  void run(Connection connection) throws SQLException {
    String form = form(connection);
    int style = random.nextInt(5);
    if (style < 2 || form.startsWith("DO")) {
      try (Statement statement = connection.createStatement()) {
        String sql = fill(form, values(form));
        trace.accept(sql);
        statement.execute(sql);
      }
      return;
    }
    boolean batch = style == 4 && !form.matches("SELECT.*|EXPLAIN.*|.*RETURNING.*|.*;.*");
    try (PreparedStatement statement =
        connection.prepareStatement(BLANK.matcher(form).replaceAll("?"))) {
      for (int i = 0; i < (batch ? 3 : 1); i++) {
        List<Object> values = values(form);
        trace.accept((batch ? "batched: " : "prepared: ") + fill(form, values));
        for (int k = 0; k < values.size(); k++) {
          statement.setObject(k + 1, values.get(k));
        }
        if (batch) {
          statement.addBatch();
        }
      }
      if (batch) {
        statement.executeBatch();
      } else {
        statement.execute();
      }
    }
  }

  private String form(Connection connection) throws SQLException {
    int roll = random.nextInt(100);
    if (roll == 0
        && connection.getTransactionIsolation() == Connection.TRANSACTION_READ_COMMITTED) {
      return "TRUNCATE " + pick(List.of(Table.LABEL, Table.SLOT, Table.READING));
    }
    if (roll < 3 && connection.getMetaData().getDatabaseMajorVersion() >= 15) {
      return MERGE;
    }
    return pick(FORMS).replace("@", pick(KEYED_BY_NUMBER).toString());
  }

  private List<Object> values(String form) {
    List<Object> values = new ArrayList<>();
    for (Matcher blank = BLANK.matcher(form); blank.find(); ) {
      values.add(
          switch (blank.group()) {
            case "#k" -> random.nextInt(KEYS);
            case "#v" -> random.nextInt(3);
            default -> pick(NAMES);
          });
    }
    return values;
  }

  private static String fill(String form, List<Object> values) {
    String sql = form;
    for (Object value : values) {
      String literal =
          value instanceof String text ? "'" + text.replace("'", "''") + "'" : value.toString();
      sql = BLANK.matcher(sql).replaceFirst(Matcher.quoteReplacement(literal));
    }
    return sql;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
