package dev.hindsight.internal.frameworks;

import dev.hindsight.jdbc.Driver;
import java.sql.Connection;
import java.sql.Types;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.configuration.Configuration;
import org.flywaydb.core.internal.database.DatabaseType;
import org.flywaydb.core.internal.database.DatabaseTypeRegister;
import org.flywaydb.core.internal.database.base.BaseDatabaseType;
import org.flywaydb.core.internal.database.base.Database;
import org.flywaydb.core.internal.jdbc.JdbcConnectionFactory;
import org.flywaydb.core.internal.jdbc.StatementInterceptor;
import org.flywaydb.core.internal.parser.Parser;
import org.flywaydb.core.internal.parser.ParsingContext;

/**
 * Flyway asks its plugins first which driver takes a URL, and then which database a connection
 * leads to. This answers the first question, and leaves the second to Flyway's own PostgreSQL
 * plugin. It does not extend that one, because Flyway fails altogether if a plugin cannot be
 * loaded, and that class is in an optional module.
 */
public final class FlywayPlugin extends BaseDatabaseType {
  @Override
  public String getName() {
    return "Hindsight";
  }

  @Override
  public int getNullType() {
    return Types.NULL;
  }

  @Override
  public boolean handlesJDBCUrl(String url) {
    return new Driver().acceptsURL(url);
  }

  @Override
  public String getDriverClass(String url, ClassLoader classLoader) {
    return Driver.class.getName();
  }

  @Override
  public boolean handlesDatabaseProductNameAndVersion(
      String product, String version, Connection connection) {
    return false;
  }

  @Override
  public Database<?> createDatabase(
      Configuration configuration,
      JdbcConnectionFactory connections,
      StatementInterceptor interceptor) {
    return postgres(configuration).createDatabase(configuration, connections, interceptor);
  }

  @Override
  public Parser createParser(
      Configuration configuration, ResourceProvider resources, ParsingContext context) {
    return postgres(configuration).createParser(configuration, resources, context);
  }

  private static DatabaseType postgres(Configuration configuration) {
    for (Object plugin :
        DatabaseTypeRegister.getDatabaseTypesForUrl("jdbc:postgresql:", configuration)) {
      if (plugin instanceof DatabaseType type && type.getName().equals("PostgreSQL")) {
        return type;
      }
    }
    throw new IllegalStateException(
        "Flyway has no plugin for PostgreSQL. Add org.flywaydb:flyway-database-postgresql.");
  }
}
