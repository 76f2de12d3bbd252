package dev.hindsight.internal.cli.shell;

import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Statements;
import dev.hindsight.internal.lexer.Tokens;
import java.util.List;
import org.jline.reader.EOFError;
import org.jline.reader.ParsedLine;
import org.jline.reader.impl.DefaultParser;

/** Tells JLine where words end, and that input goes on until a semicolon ends a statement. */
final class LineParser extends DefaultParser {
  LineParser() {
    setQuoteChars(new char[0]);
    setEscapeChars(new char[0]);
  }

  @Override
  public ParsedLine parse(String line, int cursor, ParseContext context) {
    if (context == ParseContext.ACCEPT_LINE && !isComplete(line)) {
      throw new EOFError(-1, -1, "The statement has no semicolon yet");
    }
    return super.parse(line, cursor, context);
  }

  @Override
  public boolean isDelimiterChar(CharSequence buffer, int position) {
    char c = buffer.charAt(position);
    return !Character.isLetterOrDigit(c) && c != '_';
  }

  private static boolean isComplete(String line) {
    List<Tokens> statements = Statements.split(line, Dialect.POSTGRES);
    if (statements.isEmpty() || Prompt.isCommand(line)) {
      return true;
    }
    Tokens last = statements.get(statements.size() - 1);
    return last.size() == 0 || last.end() < line.length();
  }
}
