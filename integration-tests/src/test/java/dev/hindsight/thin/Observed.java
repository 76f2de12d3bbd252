package dev.hindsight.thin;

import dev.hindsight.testing.Sql;
import dev.hindsight.testing.Transcript;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.lang.reflect.InvocationTargetException;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.util.Calendar;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import org.postgresql.util.PGobject;

/** Turns whatever a JDBC call gives into text, so that two drivers' answers can be compared. */
final class Observed {
  private static final String FAILS = "fails with ";

  private Observed() {}

  /** The value with its class, or the SQLSTATE of the error. */
  static String of(Callable<?> call) {
    try {
      return describe(call.call());
    } catch (InvocationTargetException e) {
      return failure(e.getCause());
    } catch (Exception e) {
      return failure(e);
    }
  }

  @SuppressWarnings("JavaUtilDate")
  static String describe(Object value) throws SQLException, IOException {
    if (value == null) {
      return "null";
    } else if (value instanceof Array array) {
      return "Array of " + array.getBaseTypeName() + " " + of(array::getArray);
    } else if (value instanceof SQLXML xml) {
      return "SQLXML " + xml.getString();
    } else if (value instanceof ResultSet rows) {
      return Sql.rows(rows).toString();
    } else if (value instanceof InputStream stream) {
      return describe(stream.readAllBytes());
    } else if (value instanceof Reader reader) {
      return new BufferedReader(reader).lines().toList().toString();
    } else if (value instanceof Calendar calendar) {
      return "Calendar " + calendar.getTimeInMillis();
    } else if (value instanceof java.util.Date date) {
      return value.getClass().getName() + " " + date.getTime() + " " + date;
    } else if (value instanceof PGobject object) {
      return value.getClass().getName() + " " + object.getType() + " " + object.getValue();
    } else if (value.getClass().isArray()) {
      StringJoiner elements = new StringJoiner(", ", value.getClass().getTypeName() + " {", "}");
      for (int i = 0; i < java.lang.reflect.Array.getLength(value); i++) {
        elements.add(describe(java.lang.reflect.Array.get(value, i)));
      }
      return elements.toString();
    }
    return value.getClass().getName() + " " + value;
  }

  static boolean failed(String observed) {
    return observed.startsWith(FAILS);
  }

  /** The SQLSTATE that the call ended with, or the class of another exception. */
  static String state(String observed) {
    return failed(observed) ? observed.substring(FAILS.length()) : Transcript.SUCCESS;
  }

  private static String failure(Throwable e) {
    return FAILS + (e instanceof SQLException sql ? sql.getSQLState() : e.getClass().getName());
  }
}
