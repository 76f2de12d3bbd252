package dev.hindsight.internal.outline;

import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Span;
import dev.hindsight.internal.lexer.Tokens;
import java.util.List;
import java.util.Set;

/**
 * What a migration says about the names of tables and schemas.
 *
 * @param handedOverSchemas those that it gives another owner
 * @param mayMoveTables whether it may give a table another name, schema, owner or parent
 */
public record NameChanges(
    List<Rename> renamedTables,
    List<Rename> renamedSchemas,
    List<Attachment> attached,
    List<String> droppedSchemas,
    List<String> handedOverSchemas,
    boolean mayMoveTables) {

  /** A {@code RENAME TO}. */
  public record Rename(Name from, String to) {}

  /** An {@code ATTACH PARTITION}. */
  public record Attachment(Name parent, Name partition) {}

  public static NameChanges of(Tokens tokens) {
    int name = tokens.skip(tokens.skip(2, "if", "exists"), "only");
    int action = tokens.endOfName(name);
    List<Rename> renamed =
        action > name && tokens.is(action, "rename", "to") && tokens.get(action + 2).isName()
            ? List.of(
                new Rename(tokens.name(new Span(name, action)), tokens.get(action + 2).value()))
            : List.of();
    boolean mayMove =
        switch (CommandTag.of(tokens)) {
          case ALTER ->
              tokens.find(tokens.all(), Set.of("rename", "schema", "owner", "attach"))
                  < tokens.size();
          case CREATE, DROP, GRANT, REVOKE -> false;
          default -> true;
        };
    return new NameChanges(
        tokens.is(0, "alter", "table") ? renamed : List.of(),
        tokens.is(0, "alter", "schema") ? renamed : List.of(),
        tokens.is(0, "alter", "table") && action > name && tokens.is(action, "attach", "partition")
            ? Ddl.names(tokens, action + 2).stream()
                .map(part -> new Attachment(tokens.name(new Span(name, action)), part))
                .toList()
            : List.of(),
        tokens.is(0, "drop", "schema")
            ? Ddl.names(tokens, name).stream().map(Name::last).toList()
            : List.of(),
        tokens.is(0, "alter", "schema") && tokens.is(3, "owner")
            ? List.of(tokens.get(2).value())
            : List.of(),
        mayMove);
  }
}
