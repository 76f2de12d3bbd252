package dev.hindsight.internal.http.session;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.http.pool.PooledBackend;
import dev.hindsight.internal.thin.message.Failure;
import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.message.ThinReply;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.postgresql.core.TransactionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's results. Rows are computed when pgjdbc would have computed them: all at once, unless
 * the client set a fetch size inside a transaction. Those not yet sent wait in a {@link Spool}.
 */
public final class Cursors {
  private static final Logger LOG = LoggerFactory.getLogger(Cursors.class);
  private static final int MAX_OPEN = 256;
  private static final int MAX_REMEMBERED = 256;

  /**
   * A result with rows still to send.
   *
   * @param owner closed once PostgreSQL has no more rows
   */
  private record Cursor(int number, RowReader reader, Spool spool, AutoCloseable owner) {}

  private final PooledBackend backend;
  private final Interrupter interrupter;
  private final Spool.Allowance allowance;
  private final Map<Integer, Cursor> open = new HashMap<>();

  /** The columns of the latest finished results, which a client may still ask about. */
  private final Map<Integer, ResultSetMetaData> remembered = new LinkedHashMap<>();

  private int lastNumber;

  Cursors(PooledBackend backend, Interrupter interrupter, Spool.Allowance allowance) {
    this.backend = backend;
    this.interrupter = interrupter;
    this.allowance = allowance;
  }

  /** The next frame. A fetch size of zero asks PostgreSQL for all that is left. */
  public Frame fetch(int result, int fetchSize, List<Failure> warnings) throws SQLException {
    Cursor cursor = open.get(result);
    if (cursor == null) {
      throw Problem.NO_SUCH_CURSOR.exception("This connection has no open result " + result + ".");
    }
    return advance(cursor, fetchSize, true, warnings);
  }

  public List<ThinReply.ColumnFacts> describe(int result) throws SQLException {
    Cursor cursor = open.get(result);
    ResultSetMetaData metadata =
        cursor == null ? remembered.get(result) : cursor.reader().metadata();
    if (metadata == null) {
      throw Problem.NO_SUCH_CURSOR.exception(
          "The server describes only a connection's last "
              + MAX_REMEMBERED
              + " results. Read the metadata sooner.");
    }
    return JdbcMetadata.of(metadata);
  }

  /** Closes a result, if it is still open. */
  public void release(int result) {
    Cursor cursor = open.remove(result);
    if (cursor == null) {
      return;
    }
    remembered.put(result, cursor.reader().metadata());
    if (remembered.size() > MAX_REMEMBERED) {
      remembered.remove(remembered.keySet().iterator().next());
    }
    close(cursor.spool());
    close(cursor.owner());
  }

  /** Called before a statement runs, so that none is refused after it has had its effect. */
  void checkRoom() throws SQLException {
    if (open.size() >= MAX_OPEN) {
      throw Problem.TOO_LARGE.exception(
          "This connection has "
              + MAX_OPEN
              + " results that are neither read nor closed. Close some.");
    }
  }

  /**
   * Takes rows that pgjdbc holds in memory. Their statement may have committed, so no limit refuses
   * them.
   */
  Frame openBuffered(ResultSet rows) throws SQLException {
    return advance(register(rows, rows), 0, false, new ArrayList<>());
  }

  /** Takes over a statement whose rows are in a cursor of the open transaction. */
  Frame openStreamed(Statement statement, ResultSet rows, int fetchSize, List<Failure> warnings)
      throws SQLException {
    return advance(register(rows, statement), fetchSize, true, warnings);
  }

  boolean isEmpty() {
    return open.isEmpty();
  }

  void closeAll() {
    List.copyOf(open.keySet()).forEach(this::release);
  }

  private Cursor register(ResultSet rows, AutoCloseable owner) throws SQLException {
    lastNumber = lastNumber % Integer.MAX_VALUE + 1;
    Cursor cursor = new Cursor(lastNumber, new RowReader(rows), new Spool(allowance), owner);
    open.put(cursor.number(), cursor);
    return cursor;
  }

  private Frame advance(Cursor cursor, int fetchSize, boolean stoppable, List<Failure> warnings)
      throws SQLException {
    try {
      if (cursor.spool().isEmpty()) {
        fill(cursor, fetchSize <= 0 ? Long.MAX_VALUE : fetchSize, stoppable, warnings);
      }
      RowReader.Chunk chunk = cursor.spool().take();
      boolean last = cursor.reader().isFinished() && cursor.spool().isEmpty();
      if (last) {
        release(cursor.number());
      }
      return new Frame(
          cursor.number(), cursor.reader().columns(), chunk.rows(), chunk.cells(), last);
    } catch (SQLException e) {
      release(cursor.number());
      throw e;
    } catch (IOException e) {
      LOG.error("Rows could not be spooled to disk: {}", e.toString());
      backend.abort();
      throw Problem.CONNECTION_FAILURE.exception(
          "The Hindsight server could not use its temporary disk. If the request was to commit, it may have.",
          e);
    }
  }

  private void fill(Cursor cursor, long rows, boolean stoppable, List<Failure> warnings)
      throws SQLException, IOException {
    RowReader reader = cursor.reader();
    try {
      for (long left = rows; left > 0 && !reader.isFinished(); ) {
        RowReader.Chunk chunk = reader.read(left);
        cursor.spool().add(chunk);
        left -= chunk.rows();
        if (stoppable) {
          stopIfDue(cursor);
        }
      }
    } finally {
      reader.moveWarnings(warnings);
    }
    if (reader.isFinished()) {
      close(cursor.owner());
    }
  }

  private void stopIfDue(Cursor cursor) throws SQLException {
    try {
      interrupter.check();
      if (cursor.spool().isOverdrawn()) {
        throw Problem.SERVER_LIMIT_EXCEEDED.exception(
            "The result is larger than the server's --max-spool allows. Read it inside a transaction with a fetch size, or raise the setting.");
      }
    } catch (SQLException e) {
      failTransaction();
      throw e;
    }
  }

  /**
   * Fails the open transaction by running a bad cast. PostgreSQL knows nothing of the server's own
   * errors, and would otherwise let the half-run statement commit.
   */
  private void failTransaction() {
    if (backend.transactionState() != TransactionState.OPEN) {
      return;
    }
    try (Statement statement = backend.connection().createStatement()) {
      statement.execute(
          "SELECT CAST('the Hindsight server stopped a statement' AS pg_catalog.int4)");
    } catch (SQLException e) {
      // Under autosave pgjdbc rolls this failure back, and then the backend must be cut.
      if (backend.transactionState() == TransactionState.OPEN) {
        backend.abort();
      }
    }
  }

  private static void close(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception e) {
      LOG.warn("A result could not be closed: {}", e.getClass().getName());
    }
  }
}
