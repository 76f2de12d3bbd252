package dev.hindsight.internal.ddl;

import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.syntax.UtilityCommand;
import java.util.List;
import java.util.Optional;

/** What the system versioning of a schema asks of one of its tables. */
public sealed interface TableStep {
  Name table();

  /** Tracks a table that the schema had when its statement ran. */
  record Track(Name table) implements TableStep {}

  /** Tracks a table that came later, and that may still get an ADD of its own. */
  record TrackNew(Name table) implements TableStep {}

  /** Gives the schema's options to a table that has adopted a history with earlier ones. */
  record Reset(Name table) implements TableStep {}

  /** Sets options, and moves the history to another schema if one is given. */
  record Change(Name table, List<UtilityCommand.Option> options, Optional<String> historySchema)
      implements TableStep {}

  record Untrack(Name table) implements TableStep {}

  /** Whether the table is only passed over if this fails. */
  default boolean isOptional() {
    return this instanceof Track || this instanceof TrackNew;
  }
}
