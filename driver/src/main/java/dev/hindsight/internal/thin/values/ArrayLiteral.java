package dev.hindsight.internal.thin.values;

import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Quote;
import java.lang.reflect.Array;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.StringJoiner;

/** Writes a Java array, of any depth, as PostgreSQL's text for an array. */
public final class ArrayLiteral {
  private ArrayLiteral() {}

  public static String of(Object elements, String elementType) throws SQLException {
    if (!elements.getClass().isArray()) {
      throw Problem.INCONVERTIBLE_PARAMETER.exception(
          "A " + elements.getClass().getName() + " is not an array.");
    }
    StringJoiner text = new StringJoiner(elementType.equals("box") ? ";" : ",", "{", "}");
    for (int i = 0; i < Array.getLength(elements); i++) {
      Object element = Array.get(elements, i);
      if (element == null) {
        text.add("NULL");
      } else if (element instanceof byte[] bytes) {
        text.add(Quote.arrayElement("\\x" + HexFormat.of().formatHex(bytes)));
      } else if (element.getClass().isArray()) {
        text.add(of(element, elementType));
      } else {
        text.add(Quote.arrayElement(element.toString()));
      }
    }
    return text.toString();
  }
}
