package dev.hindsight.internal.pgwire.session;

import com.google.common.base.CharMatcher;
import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.NameRules;
import dev.hindsight.internal.lexer.Token;
import dev.hindsight.internal.lexer.Tokens;
import dev.hindsight.internal.outline.Outline;
import dev.hindsight.internal.outline.StatementKind;
import dev.hindsight.internal.pgwire.message.Encoding;
import java.util.Locale;
import java.util.Set;

/** The settings that decide how SQL is read, as PostgreSQL last reported them. Thread-safe. */
public final class TextSettings {
  private static final Set<String> WORDS =
      Set.of("client_encoding", "names", "standard_conforming_strings", "all");

  private String client = Encoding.UTF8.name();
  private String server = Encoding.UTF8.name();
  private volatile Encoding encoding = Encoding.UTF8;
  private volatile Dialect dialect = Dialect.POSTGRES;
  private volatile boolean lacksLetters;

  /** Takes a ParameterStatus. */
  public synchronized void report(String name, String value) {
    switch (name) {
      case "client_encoding" -> client = value;
      case "server_encoding" -> {
        // A pooler may report it again.
        if (!server.equals(value)) {
          server = value;
          // The port reads each byte of an SQL_ASCII database as a character of LATIN1.
          dialect = dialect.withNames(NameRules.of(value.equals("SQL_ASCII") ? "LATIN1" : value));
          lacksLetters = NameRules.of(value).isSingleByte();
        }
      }
      case "standard_conforming_strings" ->
          dialect = dialect.withStandardStrings(value.equals("on"));
      default -> {
        return;
      }
    }
    encoding = Encoding.of(client, server);
  }

  public Encoding encoding() {
    return encoding;
  }

  Dialect dialect() {
    return dialect;
  }

  /** Whether the text may hold a letter of which only the database knows how it is folded. */
  boolean lacksRulesFor(String text) {
    return lacksLetters && !CharMatcher.ascii().matchesAllOf(text);
  }

  synchronized void learn(NameRules rules) {
    dialect = dialect.withNames(rules);
    lacksLetters = false;
  }

  /** Refuses to send a text again if its strings could now end elsewhere. */
  void checkReadsAlike(String text, Dialect writtenIn) throws HindsightException {
    if (writtenIn.standardStrings() != dialect.standardStrings() && text.contains("\\")) {
      throw Problem.NOT_SUPPORTED.because(
          "standard_conforming_strings has changed since this statement with a backslash was sent",
          "Change the setting by itself, and then send or prepare the statement.");
    }
  }

  /** PostgreSQL reports a change only with ReadyForQuery, which a pipeline may put off. */
  static boolean mayChangeBy(Outline outline) {
    if (outline.kind() != StatementKind.SESSION
        && outline.kind() != StatementKind.RESET_ALL
        && !outline.functions().contains("set_config")) {
      return false;
    }
    Tokens tokens = outline.tokens();
    for (int i = 0; i < tokens.size(); i++) {
      String word = tokens.string(i).orElse(tokens.get(i).value());
      boolean unknown =
          tokens.is(i, "set_config", "(") && tokens.get(i + 2).kind() != Token.Kind.STRING;
      if (unknown || WORDS.contains(word.toLowerCase(Locale.ROOT))) {
        return true;
      }
    }
    return false;
  }
}
