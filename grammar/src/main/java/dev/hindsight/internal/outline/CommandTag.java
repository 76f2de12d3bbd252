package dev.hindsight.internal.outline;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.lexer.Tokens;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * The SQL command that a statement's first words name, under PostgreSQL's tag for it. Nothing
 * outside this package looks at those words. {@link StatementKind} is what the whole statement
 * means to a history.
 */
public enum CommandTag {
  /** Also TABLE, VALUES and a query in parentheses. */
  SELECT,
  /** A query or a write: its first word does not tell. */
  WITH,
  INSERT,
  UPDATE,
  DELETE,
  MERGE,
  COPY,
  TRUNCATE,
  REFRESH,
  EXPLAIN,
  /** Also JDBC's call escape, which pgjdbc turns into a SELECT or a CALL. */
  CALL,
  DO,
  DECLARE,
  FETCH,
  PREPARE,
  EXECUTE,
  DEALLOCATE,
  DEALLOCATE_ALL,
  DISCARD,
  DISCARD_ALL,
  SET,
  RESET,
  BEGIN,
  COMMIT,
  PREPARE_TRANSACTION,
  ROLLBACK,
  SAVEPOINT,
  RELEASE,
  CREATE,
  ALTER,
  DROP,
  COMMENT,
  SECURITY_LABEL,
  GRANT,
  REVOKE,
  REASSIGN,
  VACUUM,
  CLUSTER,
  REINDEX,
  IMPORT,
  /** No statement at all, or one that starts with no word. */
  NONE,
  OTHER;

  public static CommandTag of(Tokens tokens) {
    return of(tokens, 0);
  }

  /** For the statement that starts at this token, as one does inside EXPLAIN. */
  static CommandTag of(Tokens tokens, int at) {
    return switch (tokens.word(at)) {
      case "" -> tokens.is(at, "(") ? SELECT : tokens.is(at, "{") ? CALL : NONE;
      case "select", "table", "values" -> SELECT;
      case "with" -> WITH;
      case "insert" -> INSERT;
      case "update" -> UPDATE;
      case "delete" -> DELETE;
      case "merge" -> MERGE;
      case "copy" -> COPY;
      case "truncate" -> TRUNCATE;
      case "refresh" -> REFRESH;
      case "explain" -> EXPLAIN;
      case "call" -> CALL;
      case "do" -> DO;
      case "declare" -> DECLARE;
      case "fetch" -> FETCH;
      case "prepare" ->
          tokens.is(at + 1, "transaction") && tokens.string(at + 2).isPresent()
              ? PREPARE_TRANSACTION
              : PREPARE;
      case "execute" -> EXECUTE;
      case "deallocate" -> tokens.is(tokens.size() - 1, "all") ? DEALLOCATE_ALL : DEALLOCATE;
      case "discard" -> tokens.is(at + 1, "all") ? DISCARD_ALL : DISCARD;
      case "set" -> SET;
      case "reset" -> RESET;
      case "begin", "start" -> BEGIN;
      case "commit", "end" -> COMMIT;
      case "rollback", "abort" -> ROLLBACK;
      case "savepoint" -> SAVEPOINT;
      case "release" -> RELEASE;
      case "create" -> CREATE;
      case "alter" -> ALTER;
      case "drop" -> DROP;
      case "comment" -> COMMENT;
      case "security" -> SECURITY_LABEL;
      case "grant" -> GRANT;
      case "revoke" -> REVOKE;
      case "reassign" -> REASSIGN;
      case "vacuum" -> VACUUM;
      case "cluster" -> CLUSTER;
      case "reindex" -> REINDEX;
      case "import" -> IMPORT;
      default -> OTHER;
    };
  }

  /** A statement's first words in upper case, to acknowledge it as it was typed. */
  public static String asTyped(Tokens tokens, int words) {
    return IntStream.range(0, words)
        .mapToObj(tokens::word)
        .collect(joining(" "))
        .toUpperCase(Locale.ROOT);
  }

  /** Whether it is INSERT, UPDATE, DELETE or MERGE. */
  public boolean isWrite() {
    return this == INSERT || this == UPDATE || this == DELETE || this == MERGE;
  }
}
