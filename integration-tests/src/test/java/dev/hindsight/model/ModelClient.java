package dev.hindsight.model;

import static java.sql.Connection.TRANSACTION_READ_COMMITTED;
import static java.sql.Connection.TRANSACTION_REPEATABLE_READ;
import static java.sql.Connection.TRANSACTION_SERIALIZABLE;

import dev.hindsight.testing.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;

/** One connection's seeded steps. An error that contention does not explain is thrown. */
final class ModelClient {
  /** What a client does. */
  enum Role {
    WRITER,
    /** Also changes the schema, so a workload has at most one. */
    MIGRATOR,
    /** Runs SNAPSHOT, which must find nothing, and asks for the moment that has just passed. */
    OBSERVER
  }

  private static final List<Integer> ISOLATIONS =
      List.of(
          TRANSACTION_READ_COMMITTED,
          TRANSACTION_READ_COMMITTED,
          TRANSACTION_REPEATABLE_READ,
          TRANSACTION_SERIALIZABLE);

  /** A duplicate key, a missing parent and a deadlock. */
  private static final Set<String> CONTENTION = Set.of("23505", "23503", "40P01");

  private final Role role;
  private final Capture capture;
  private final Random random;
  private final Journal journal;
  private final Consumer<String> trace;
  private final RandomWrites writes;
  private int isolation = TRANSACTION_READ_COMMITTED;

  ModelClient(Role role, Capture capture, long seed, Journal journal, Consumer<String> trace) {
    this.capture = capture;
    this.role = role;
    this.random = new Random(seed);
    this.journal = journal;
    this.trace = trace;
    this.writes = new RandomWrites(random, trace);
  }

  /** Runs one transaction, and leaves the connection in autocommit. */
  void step(Connection connection) throws SQLException {
    isolation = ISOLATIONS.get(random.nextInt(ISOLATIONS.size()));
    trace.accept("-- isolation " + isolation);
    connection.setTransactionIsolation(isolation);
    int roll = random.nextInt(10);
    try {
      if (role == Role.OBSERVER) {
        observe(connection, roll);
      } else if (roll < 3) {
        writes.run(connection);
      } else if (roll == 3) {
        String receipt = receipt();
        commit(receipt, () -> run(connection, insert(receipt)));
      } else {
        transaction(connection);
      }
    } catch (SQLException e) {
      forgive(e);
    }
  }

  private void observe(Connection connection, int roll) throws SQLException {
    if (roll < 3) {
      run(connection, roll == 0 ? "SNAPSHOT" : "SNAPSHOT " + Table.any(random));
      return;
    }
    connection.setTransactionIsolation(TRANSACTION_READ_COMMITTED);
    String micros =
        Sql.value(connection, "SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint");
    Instant now = Instant.EPOCH.plus(Long.parseLong(micros), ChronoUnit.MICROS);
    journal.answers().add(new Journal.Answer(now, PastQuery.rows(connection, Journal.ASKED, now)));
  }

  /** It is begun and ended either by JDBC's calls or by SQL. */
  private void transaction(Connection connection) throws SQLException {
    boolean bySql = random.nextInt(3) == 0;
    String receipt = receipt();
    boolean hasReceipt = random.nextBoolean();
    if (bySql) {
      run(connection, "BEGIN");
    } else {
      trace.accept("setAutoCommit(false)");
      connection.setAutoCommit(false);
    }
    journal.refused().add(receipt);
    try {
      work(connection, bySql);
      if (hasReceipt) {
        run(connection, insert(receipt));
      }
      if (random.nextInt(8) > 0) {
        journal.refused().remove(receipt);
        commit(hasReceipt ? receipt : "", () -> end(connection, bySql, true));
      } else {
        end(connection, bySql, false);
      }
    } catch (SQLException e) {
      forgive(e);
      end(connection, bySql, false);
    }
    connection.setAutoCommit(true);
  }

  private void work(Connection connection, boolean bySql) throws SQLException {
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      if (random.nextInt(4) > 0) {
        change(connection);
      } else if (bySql) {
        run(connection, "SAVEPOINT s");
        run(connection, attempt(connection) ? "RELEASE s" : "ROLLBACK TO s");
      } else {
        trace.accept("setSavepoint()");
        Savepoint savepoint = connection.setSavepoint();
        if (!attempt(connection)) {
          trace.accept("rollback(savepoint)");
          connection.rollback(savepoint);
        }
      }
    }
  }

  /** Makes a change after a savepoint, and says whether to keep it. */
  private boolean attempt(Connection connection) throws SQLException {
    try {
      change(connection);
      return random.nextBoolean();
    } catch (SQLException e) {
      forgive(e);
      return false;
    }
  }

  private void change(Connection connection) throws SQLException {
    if (role == Role.MIGRATOR && random.nextInt(3) == 0) {
      for (String sql : RandomMigrations.next(connection, random, capture)) {
        run(connection, sql);
      }
    } else {
      writes.run(connection);
    }
  }

  private void end(Connection connection, boolean bySql, boolean commit) throws SQLException {
    if (bySql) {
      run(connection, commit ? "COMMIT" : "ROLLBACK");
    } else if (commit) {
      trace.accept("commit()");
      connection.commit();
    } else {
      trace.accept("rollback()");
      connection.rollback();
    }
  }

  private interface Action {
    void run() throws SQLException;
  }

  private void commit(String receipt, Action commit) throws SQLException {
    try {
      commit.run();
    } catch (SQLException e) {
      if (isContention(e)) {
        journal.refused().add(receipt);
      }
      throw e;
    }
    if (!receipt.isEmpty()) {
      journal.acknowledged().add(receipt);
    }
  }

  private void forgive(SQLException e) throws SQLException {
    trace.accept("-- failed with " + e.getSQLState());
    if (!isContention(e)) {
      throw e;
    }
  }

  /** Under READ COMMITTED, only a row that moved to another partition gives 40001. */
  private boolean isContention(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    return state.equals("40001")
        ? isolation != TRANSACTION_READ_COMMITTED || e.getMessage().contains("another partition")
        : CONTENTION.contains(state);
  }

  private void run(Connection connection, String sql) throws SQLException {
    trace.accept(sql);
    Sql.run(connection, sql);
  }

  private String receipt() {
    return Long.toString(random.nextLong(Long.MAX_VALUE));
  }

  private static String insert(String receipt) {
    return "INSERT INTO receipt (id) VALUES (" + receipt + ")";
  }
}
