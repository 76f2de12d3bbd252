package dev.hindsight.thin;

import static dev.hindsight.testing.Transcript.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Sql;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;

/** What a connection does: transactions, settings, notifications and metadata. */
class ConnectionTest extends Scenarios {
  private static final String NULL_POINTER = NullPointerException.class.getName();

  @Test
  void savepoints() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  see.that("25P01", connection::setSavepoint);
                  connection.setAutoCommit(false);
                  Sql.run(connection, "INSERT INTO e VALUES ('kept')");
                  Savepoint named = connection.setSavepoint("a \"name\"; ROLLBACK");
                  Savepoint numbered = connection.setSavepoint();
                  see.that(named::getSavepointName);
                  see.that("42809", numbered::getSavepointName);
                  Sql.run(connection, "INSERT INTO e VALUES ('undone')");
                  see.that("22012", () -> Sql.value(connection, "SELECT 1 / 0"));
                  connection.rollback(named);
                  connection.releaseSavepoint(named);
                  see.doing("3B000", () -> connection.rollback(named));
                  connection.commit();
                  see.that(() -> Sql.rows(connection, "SELECT label FROM e").toString());
                }))
        .endsWith("java.lang.String [kept]");
  }

  @Test
  void aNullStatementLeavesTheTransactionAlone() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  connection.setAutoCommit(false);
                  Statement statement = connection.createStatement();
                  statement.execute("INSERT INTO e VALUES ('kept')");
                  see.that(NULL_POINTER, () -> statement.execute(null));
                  see.that(NULL_POINTER, () -> connection.prepareStatement(null).execute());
                  see.doing(NULL_POINTER, () -> statement.addBatch(null));
                  connection.commit();
                  see.that(() -> Sql.value(connection, "SELECT label FROM e"));
                }))
        .endsWith("java.lang.String kept");
  }

  @Test
  void changingOneSettingLeavesTheOthersAlone() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  Sql.run(connection, "SET search_path = public, other");
                  connection.setAutoCommit(false);
                  connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                  connection.setReadOnly(true);
                  see.that(() -> Sql.value(connection, "SHOW search_path"));
                  see.doing(
                      "25001",
                      () ->
                          connection.setTransactionIsolation(
                              Connection.TRANSACTION_READ_COMMITTED));
                  see.that(
                      "25006",
                      () -> Sql.rows(connection, "INSERT INTO parent VALUES (1) RETURNING id"));
                  connection.rollback();
                  connection.setAutoCommit(true);
                  see.that(
                      () ->
                          Sql.value(connection, "SELECT current_setting('transaction_read_only')"));
                  see.that(connection::isReadOnly);
                  connection.setSchema("other");
                  connection.setClientInfo("ApplicationName", "it's mine");
                  see.that(
                      () ->
                          List.of(
                              connection.getSchema(),
                              connection.getCatalog(),
                              connection.getTransactionIsolation(),
                              connection.getClientInfo("ApplicationName")));
                }))
        .contains("java.lang.String public, other", "fails with 25006");
  }

  @Test
  void statementsThatRefuseATransactionBlockRunInAutocommit() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  see.doing(
                      () ->
                          Sql.run(
                              connection,
                              "VACUUM e",
                              "CREATE INDEX CONCURRENTLY ON e (label)",
                              "DO $$BEGIN COMMIT; END$$"));
                  Sql.run(
                      connection, "BEGIN", "INSERT INTO e VALUES ('a')", "SELECT 1", "ROLLBACK");
                  see.that(() -> Sql.value(connection, "SELECT count(*) FROM e"));
                }))
        .containsExactly("null", "java.lang.String 0");
  }

  @Test
  void aCachedPlanThatWentStaleIsReplacedInAutocommit() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  Sql.run(connection, "INSERT INTO e VALUES ('a')");
                  PreparedStatement all = connection.prepareStatement("SELECT * FROM e");
                  for (int i = 0; i < 7; i++) {
                    see.that(all::executeQuery);
                  }
                  Sql.run(database.direct(), "ALTER TABLE e ADD extra int DEFAULT 5");
                  see.that(all::executeQuery);
                }))
        .endsWith("[a|1|5]");
  }

  @Test
  void notificationsAreDelivered() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  Sql.run(connection, "LISTEN news");
                  see.that(() -> connection.unwrap(PGConnection.class).getNotifications().length);
                  Sql.run(database.direct(), "NOTIFY news, 'hello'");
                  see.that(
                      () ->
                          connection
                              .unwrap(PGConnection.class)
                              .getNotifications(0)[0]
                              .getParameter());
                }))
        .endsWith("java.lang.String hello");
  }

  @Test
  void databaseMetadataIsPgjdbcs() throws Exception {
    assertThat(
            same(
                (connection, see) -> {
                  DatabaseMetaData metadata = connection.getMetaData();
                  see.that(() -> metadata.getPrimaryKeys(null, "public", "child"));
                  see.that(() -> metadata.getImportedKeys(null, "public", "child"));
                  see.that(() -> metadata.getExportedKeys(null, "public", "parent"));
                  see.that(() -> metadata.getIndexInfo(null, "public", "parent", true, false));
                  see.that(() -> metadata.getTables(null, "public", "%", new String[] {"TABLE"}));
                  see.that(() -> metadata.getColumns(null, "pg_catalog", "%", "%"));
                  see.that(() -> metadata.getFunctionColumns(null, "public", "halves", "%"));
                  see.that(
                      () ->
                          metadata.getUDTs(
                              null, "information_schema", "%", new int[] {Types.DISTINCT}));
                  see.that(
                      () ->
                          metadata.supportsTransactionIsolationLevel(
                              Connection.TRANSACTION_SERIALIZABLE));
                  see.that(() -> metadata.getConnection().equals(connection));
                  see.that(() -> metadata.getSchemas().getMetaData().getColumnTypeName(1));
                  // Other tests' databases come and go.
                  see.that(
                      () ->
                          Sql.rows(metadata.getCatalogs()).stream()
                              .filter(
                                  List.of("postgres", "template0", "template1", database.name())
                                      ::contains)
                              .toList()
                              .toString());
                  for (Method method : DatabaseMetaData.class.getDeclaredMethods()) {
                    if (method.getParameterCount() == 0
                        && !method
                            .getName()
                            .matches("getURL|getConnection|getTypeInfo|getDriver.*|getCatalogs")) {
                      see.that(
                          method.getName().equals("getRowIdLifetime") ? "0A000" : SUCCESS,
                          () -> method.invoke(metadata));
                    }
                  }
                }))
        .contains("java.lang.String PostgreSQL")
        .anyMatch(seen -> seen.contains("child_parent_fkey"))
        .anyMatch(seen -> seen.contains("parent_code_key"));
  }

  @Test
  void whatTheThinDriverCannotDoIsRefusedAsUnsupported() throws Exception {
    Connection connection = database.connect(FrontEnd.THIN);
    ResultSet rows =
        connection
            .createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE)
            .executeQuery("SELECT 1::oid");
    rows.next();
    PGConnection postgres = connection.unwrap(PGConnection.class);
    List<Action> calls =
        List.of(
            postgres::getCopyAPI,
            postgres::getLargeObjectAPI,
            () -> Sql.run(connection, "COPY parent TO STDOUT"),
            () -> Sql.run(connection, "COPY parent FROM STDIN"),
            () -> rows.getBlob(1),
            () -> rows.updateInt(1, 2),
            rows::deleteRow,
            () -> connection.prepareStatement("SELECT ?").setBlob(1, InputStream.nullInputStream()),
            () -> connection.unwrap(org.postgresql.core.BaseConnection.class));
    for (Action call : calls) {
      assertThatThrownBy(call::run).isInstanceOf(SQLFeatureNotSupportedException.class);
    }
    assertThat(Sql.value(connection, "SELECT 1")).isEqualTo("1");
  }
}
