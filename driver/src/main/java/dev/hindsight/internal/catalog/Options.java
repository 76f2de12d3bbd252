package dev.hindsight.internal.catalog;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.error.HindsightException;
import dev.hindsight.internal.error.Problem;
import dev.hindsight.internal.lexer.Dialect;
import dev.hindsight.internal.lexer.Name;
import dev.hindsight.internal.lexer.Quote;
import dev.hindsight.internal.lexer.Tokens;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The options that were given for a table, with their defaults. The names of dbt's columns are held
 * as PostgreSQL stores them; keys and other expressions are held as SQL.
 */
public record Options(Map<Option, String> given) {
  public static final Options NONE = new Options(Map.of());

  public Options {
    given = Map.copyOf(given);
  }

  /** To ignore an option of a later release could record what that option keeps out. */
  public static Options stored(Name table, List<String> names, List<String> values)
      throws HindsightException {
    Map<Option, String> given = new EnumMap<>(Option.class);
    for (int i = 0; i < names.size(); i++) {
      Optional<Option> option = Option.named(names.get(i));
      if (option.isEmpty()) {
        throw Problem.WRONG_STATE.because(
            table + " has the option " + names.get(i) + ", which this release does not know",
            "Upgrade this Hindsight to the release that set the option.");
      }
      given.put(option.get(), values.get(i));
    }
    return new Options(given);
  }

  public Optional<String> get(Option option) {
    return Optional.ofNullable(given.get(option));
  }

  public Options with(Option option, Optional<String> value) {
    Map<Option, String> changed = new EnumMap<>(Option.class);
    changed.putAll(given);
    changed.compute(option, (unused, old) -> value.orElse(null));
    return new Options(changed);
  }

  /** The value that was given, or else the first of the option's choices, if it has any. */
  public Optional<String> getOrDefault(Option option) {
    return get(option).or(() -> option.choices().stream().findFirst());
  }

  /** The value of an option that has choices. */
  public String choice(Option option) {
    return get(option).orElse(option.choices().get(0));
  }

  /** The name of one of dbt's columns. */
  public String column(Option option) {
    return get(option).orElse(option.toString());
  }

  /** The names in one of {@link Option#COLUMN_LISTS}, once they have been resolved. */
  public List<String> columns(Option option) {
    Tokens tokens = Tokens.of(get(option).orElse(""), Dialect.POSTGRES);
    return IntStream.range(0, tokens.size())
        .filter(i -> tokens.get(i).isName())
        .mapToObj(i -> tokens.get(i).value())
        .toList();
  }

  public Options withColumns(Option option, List<String> names) {
    String list = names.stream().distinct().map(Quote::identifier).collect(joining(", "));
    return with(option, Optional.of(list).filter(text -> !text.isEmpty()));
  }

  /** The columns whose change alone makes no version, because they are excluded or ignored. */
  public List<String> uncheckedColumns() {
    return Option.COLUMN_LISTS.stream().flatMap(option -> columns(option).stream()).toList();
  }

  public boolean excludes(Column column) {
    return columns(Option.EXCLUDE_COLS).contains(column.name());
  }

  public boolean byTimestamp() {
    return choice(Option.STRATEGY).equals("timestamp");
  }

  public boolean recordsDeletes() {
    return !choice(Option.HARD_DELETES).equals("ignore");
  }

  public boolean writesDeletionRecords() {
    return choice(Option.HARD_DELETES).equals("new_record");
  }

  public boolean tracksActor() {
    return choice(Option.TRACK_ACTOR).equals("true");
  }

  public boolean capturesByTrigger() {
    return choice(Option.CAPTURE).equals("trigger");
  }

  /** Whether a new column's constant default stands for its past. */
  public boolean fillsAddedColumns() {
    return choice(Option.ADDED_COLUMNS).equals("fill");
  }

  public String timeZone() {
    return get(Option.TIME_ZONE).orElse("UTC");
  }
}
