package dev.hindsight.internal.thin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.dispatch.JdbcProxy;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.PGConnection;
import org.postgresql.PGResultSetMetaData;

class FacadeTest {
  static Stream<Arguments> facades() {
    return Stream.of(
        Arguments.of(ThinConnection.class, List.of(Connection.class, PGConnection.class)),
        Arguments.of(PlainStatement.class, List.of(Statement.class)),
        Arguments.of(ThinPrepared.class, List.of(PreparedStatement.class)),
        Arguments.of(ThinCall.class, List.of(CallableStatement.class)),
        Arguments.of(ThinResultSet.class, List.of(ResultSet.class)),
        Arguments.of(
            ColumnMetadata.class, List.of(ResultSetMetaData.class, PGResultSetMetaData.class)),
        Arguments.of(ParameterMetadata.class, List.of(ParameterMetaData.class)),
        Arguments.of(ThinMetadata.class, List.of(DatabaseMetaData.class)));
  }

  /**
   * The compiler cannot check these, and JdbcProxy would find a misspelt one only when the class is
   * first used.
   */
  @ParameterizedTest
  @MethodSource("facades")
  void everyPublicMethodIsOneOfJdbcs(Class<?> facade, List<Class<?>> interfaces) {
    List<String> known =
        Stream.concat(interfaces.stream(), Stream.of(JdbcProxy.class))
            .flatMap(FacadeTest::signatures)
            .toList();
    assertThat(signatures(facade)).isSubsetOf(known);
  }

  private static Stream<String> signatures(Class<?> type) {
    return Stream.of(type.getMethods())
        .map(method -> method.getName() + Arrays.toString(method.getParameterTypes()));
  }
}
