package dev.hindsight.internal.http.avatica;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.thin.message.Frame;
import dev.hindsight.internal.thin.message.Parameter;
import dev.hindsight.internal.thin.message.ThinReply;
import dev.hindsight.internal.thin.message.ThinReply.ColumnTrait;
import dev.hindsight.internal.thin.values.ArrayLiteral;
import dev.hindsight.internal.thin.values.Numbers;
import dev.hindsight.internal.thin.values.ParameterValues;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.ColumnMetaData;
import org.apache.calcite.avatica.ColumnMetaData.Rep;
import org.apache.calcite.avatica.remote.TypedValue;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PGbytea;

/**
 * Converts between PostgreSQL's values and Avatica's. Avatica's times are milliseconds on a wall
 * clock, here that of the connection's zone. A type that it lacks goes as text.
 */
final class AvaticaValues {
  private static final long MILLIS_A_DAY = 86_400_000L;
  private static final Pattern TRAILING_OFFSET = Pattern.compile("[+-]\\d\\d(:\\d\\d){0,2}$");

  private AvaticaValues() {}

  static ColumnMetaData column(int index, ThinReply.ColumnFacts facts) {
    Frame.Column column = facts.column();
    int type =
        switch (column.sqlType()) {
          case Types.BIT -> facts.typeName().equals("bool") ? Types.BOOLEAN : Types.VARCHAR;
          case Types.DOUBLE -> facts.has(ColumnTrait.CURRENCY) ? Types.VARCHAR : Types.DOUBLE;
          case Types.TIME -> facts.typeName().equals("time") ? Types.TIME : Types.VARCHAR;
          case Types.NUMERIC -> Types.DECIMAL;
          case Types.SMALLINT,
              Types.INTEGER,
              Types.BIGINT,
              Types.REAL,
              Types.BINARY,
              Types.DATE,
              Types.TIMESTAMP ->
              column.sqlType();
          default -> Types.VARCHAR;
        };
    Rep rep = rep(type);
    // Avatica prints as many digits of a second as the precision says.
    int precision =
        type == Types.TIME || type == Types.TIMESTAMP
            ? Math.min(3, facts.scale())
            : facts.precision();
    return new ColumnMetaData(
        index,
        facts.has(ColumnTrait.AUTO_INCREMENT),
        facts.has(ColumnTrait.CASE_SENSITIVE),
        true,
        facts.has(ColumnTrait.CURRENCY),
        facts.nullable(),
        facts.has(ColumnTrait.SIGNED),
        facts.displaySize(),
        column.label(),
        column.label(),
        facts.baseSchema(),
        precision,
        facts.scale(),
        facts.baseTable(),
        "",
        ColumnMetaData.scalar(type, facts.typeName(), rep),
        true,
        false,
        false,
        type == Types.VARCHAR ? String.class.getName() : column.className());
  }

  static Object cell(ColumnMetaData column, String text) throws SQLException {
    try {
      return switch (column.type.id) {
        case Types.BOOLEAN -> Numbers.truth(text);
        case Types.SMALLINT -> Short.valueOf(text);
        case Types.INTEGER -> Integer.valueOf(text);
        case Types.BIGINT -> Long.valueOf(text);
        case Types.REAL -> Float.valueOf(text);
        case Types.DOUBLE -> Double.valueOf(text);
        case Types.DECIMAL -> new BigDecimal(text);
        case Types.BINARY -> PGbytea.toBytes(text.getBytes(UTF_8));
        case Types.DATE -> (int) LocalDate.parse(text).toEpochDay();
        case Types.TIME -> (int) (LocalTime.parse(text).toNanoOfDay() / 1_000_000);
        case Types.TIMESTAMP ->
            LocalDateTime.parse(TRAILING_OFFSET.matcher(text).replaceFirst("").replace(' ', 'T'))
                .toInstant(ZoneOffset.UTC)
                .toEpochMilli();
        default -> text;
      };
    } catch (NumberFormatException | DateTimeException e) {
      throw Problem.NUMBER_OUT_OF_RANGE.exception(
          "Avatica cannot carry the value %s of column \"%s\". Cast it to text, or use the thin driver."
              .formatted(text, column.label),
          e);
    }
  }

  static List<Parameter> parameters(@Nullable List<@Nullable TypedValue> values)
      throws SQLException {
    List<Parameter> parameters = new ArrayList<>();
    for (TypedValue value : values == null ? List.<TypedValue>of() : values) {
      parameters.add(value == null ? new Parameter.Unset() : parameter(value));
    }
    return parameters;
  }

  private static Parameter parameter(TypedValue typed) throws SQLException {
    Object value = value(typed.type, typed.value, typed.componentType);
    if (value == null) {
      return new Parameter.Null(Types.OTHER, null);
    }
    if (value instanceof Object[] elements) {
      return new Parameter.Cast(ArrayLiteral.of(elements, ""), Types.OTHER, -1);
    }
    // A string is sent without a type, so that these clients can bind a uuid or microseconds.
    return value instanceof String
        ? new Parameter.Cast(value, Types.OTHER, -1)
        : ParameterValues.of(value);
  }

  private static @Nullable Object value(
      Rep rep, @Nullable Object serial, @Nullable Rep elementRep) {
    if (serial instanceof TypedValue typed) {
      return value(typed.type, typed.value, typed.componentType);
    } else if (serial instanceof List<?> elements) {
      return elements.stream()
          .map(element -> value(requireNonNullElse(elementRep, Rep.OBJECT), element, elementRep))
          .toArray();
    } else if (serial == null) {
      return null;
    }
    return switch (rep) {
      case BYTE_STRING -> Base64.getMimeDecoder().decode((String) serial);
      case JAVA_SQL_DATE -> LocalDate.ofEpochDay(((Number) serial).longValue());
      case JAVA_SQL_TIME ->
          LocalTime.ofNanoOfDay(
              Math.floorMod(((Number) serial).longValue(), MILLIS_A_DAY) * 1_000_000);
      case JAVA_SQL_TIMESTAMP, JAVA_UTIL_DATE ->
          LocalDateTime.ofInstant(
              Instant.ofEpochMilli(((Number) serial).longValue()), ZoneOffset.UTC);
      default -> serial;
    };
  }

  private static Rep rep(int type) {
    return switch (type) {
      case Types.BOOLEAN -> Rep.BOOLEAN;
      case Types.SMALLINT -> Rep.SHORT;
      case Types.INTEGER, Types.DATE, Types.TIME -> Rep.INTEGER;
      case Types.BIGINT, Types.TIMESTAMP -> Rep.LONG;
      case Types.REAL -> Rep.FLOAT;
      case Types.DOUBLE -> Rep.DOUBLE;
      case Types.DECIMAL -> Rep.NUMBER;
      case Types.BINARY -> Rep.BYTE_STRING;
      default -> Rep.STRING;
    };
  }
}
