package dev.hindsight.internal.thin.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.Frame;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.BaseStatement;
import org.postgresql.core.Encoding;
import org.postgresql.core.Field;
import org.postgresql.core.Oid;
import org.postgresql.core.Tuple;
import org.postgresql.core.TypeInfo;
import org.postgresql.geometric.PGbox;
import org.postgresql.geometric.PGcircle;
import org.postgresql.geometric.PGline;
import org.postgresql.geometric.PGlseg;
import org.postgresql.geometric.PGpath;
import org.postgresql.geometric.PGpoint;
import org.postgresql.geometric.PGpolygon;
import org.postgresql.jdbc.PgArray;
import org.postgresql.jdbc.PgSQLXML;
import org.postgresql.jdbc.TypeInfoCache;
import org.postgresql.util.PGInterval;
import org.postgresql.util.PGmoney;
import org.postgresql.util.PGobject;
import org.postgresql.xml.DefaultPGXmlFactoryFactory;

/**
 * Makes pgjdbc's own arrays, XML values and PGobjects, so that applications get the classes they
 * know. The first two ask a connection about types, so they are given a stub. Thread-safe.
 */
public final class PgjdbcObjects {
  /** Makes the result set that lists an array's elements. */
  public interface Listing {
    ResultSet of(List<Frame.Column> columns, List<@Nullable String[]> rows) throws SQLException;
  }

  private static final Map<String, Supplier<PGobject>> CLASSES =
      Map.of(
          "box", PGbox::new,
          "circle", PGcircle::new,
          "line", PGline::new,
          "lseg", PGlseg::new,
          "path", PGpath::new,
          "point", PGpoint::new,
          "polygon", PGpolygon::new,
          "money", PGmoney::new,
          "interval", PGInterval::new);

  private static final int BOX_ARRAY = 1020;
  private static final Encoding ENCODING = Encoding.getJVMEncoding("UTF-8");

  private final BaseConnection connection = stub(BaseConnection.class, this::answer);
  private final TypeInfo types =
      new TypeInfoCache(connection, Integer.MAX_VALUE) {
        /** Older releases give every type that they did not look up a comma. */
        @Override
        public char getArrayDelimiter(int oid) throws SQLException {
          return oid == BOX_ARRAY || oid == Oid.BOX ? ';' : super.getArrayDelimiter(oid);
        }
      };
  private final Set<String> builtIn = new HashSet<>();
  private final Map<String, Integer> invented = new HashMap<>();
  private final Listing listing;

  public PgjdbcObjects(Listing listing) {
    this.listing = listing;
    types.addCoreType("uuid", Oid.UUID, Types.OTHER, UUID.class.getName(), Oid.UUID_ARRAY);
    types.getPGTypeNamesWithSQLTypes().forEachRemaining(builtIn::add);
    // Older releases would ask the database for these.
    if (builtIn.add("box")) {
      types.addCoreType("box", Oid.BOX, Types.OTHER, PGbox.class.getName(), BOX_ARRAY);
    }
    if (builtIn.add("jsonb")) {
      types.addCoreType("jsonb", Oid.JSONB, Types.OTHER, PGobject.class.getName(), Oid.JSONB_ARRAY);
    }
  }

  public SQLXML xml(@Nullable String text) {
    return text == null ? new PgSQLXML(connection) : new PgSQLXML(connection, text);
  }

  /** An array of a Java array's elements, or a NULL one. */
  public Array arrayOf(String elementType, @Nullable Object elements) throws SQLException {
    String type = requireNonNull(types.getTypeForAlias(elementType));
    return array(type, Types.OTHER, elements == null ? null : ArrayLiteral.of(elements, type));
  }

  synchronized Array array(String elementType, int sqlType, @Nullable String text)
      throws SQLException {
    // The numbers never leave the client, and are negative so as not to be a built-in type's.
    if (!builtIn.contains(elementType)
        && (!invented.containsKey(elementType) || sqlType != Types.OTHER)) {
      int oid = invented.computeIfAbsent(elementType, name -> -2 * (invented.size() + 1));
      types.addCoreType(elementType, oid, sqlType, PGobject.class.getName(), oid - 1);
    }
    return new PgArray(connection, types.getPGType(elementType + "[]"), text);
  }

  PGobject object(String type, String text) throws SQLException {
    PGobject object = CLASSES.getOrDefault(type, PGobject::new).get();
    object.setType(type);
    object.setValue(text);
    return object;
  }

  private Object answer(Object proxy, Method method, Object[] arguments) throws SQLException {
    return switch (method.getName()) {
      case "getTypeInfo" -> types;
      case "getEncoding" -> ENCODING;
      case "encodeString" -> ((String) arguments[0]).getBytes(UTF_8);
      case "getTimestampUtils" -> new Times().pgjdbc();
      case "getXmlFactoryFactory" -> DefaultPGXmlFactoryFactory.INSTANCE;
      case "getObject" -> object((String) arguments[0], (String) arguments[1]);
      case "createStatement" -> stub(BaseStatement.class, this::answer);
      case "createDriverResultSet" -> list((Field[]) arguments[0], (List<?>) arguments[1]);
      default ->
          throw Problem.NOT_SUPPORTED.exception(method.getName() + " needs a direct connection.");
    };
  }

  private ResultSet list(Field[] fields, List<?> tuples) throws SQLException {
    List<Frame.Column> columns = new ArrayList<>();
    for (Field field : fields) {
      int sqlType = types.getSQLType(field.getOID());
      int valueOid =
          sqlType == Types.ARRAY ? types.getPGArrayElement(field.getOID()) : field.getOID();
      columns.add(
          new Frame.Column(
              field.getColumnLabel(),
              sqlType,
              types.getJavaClass(field.getOID()),
              types.getPGType(valueOid),
              types.getSQLType(valueOid)));
    }
    List<@Nullable String[]> rows = new ArrayList<>();
    for (Object tuple : tuples) {
      @Nullable String[] row = new String[fields.length];
      for (int i = 0; i < row.length; i++) {
        byte[] cell = ((Tuple) tuple).get(i);
        row[i] = cell == null ? null : new String(cell, UTF_8);
      }
      rows.add(row);
    }
    return listing.of(columns, rows);
  }

  /** Not a JdbcProxy: these interfaces are internal to pgjdbc, and differ between its releases. */
  private static <T> T stub(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
