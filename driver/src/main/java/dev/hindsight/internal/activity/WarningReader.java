package dev.hindsight.internal.activity;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads activity from the warnings that a client gets. They are all that shows what the recorder
 * decides inside a COMMIT.
 */
public final class WarningReader {
  /** No warning of Hindsight's is nearly as long. */
  public static final int LONGEST = 4096;

  private static final String PART = "(?:(?:\"[^\"]*+\")++|[^\\s\".]++)";
  private static final String TABLE = "(" + PART + "\\." + PART + ")";

  private static final Pattern UNKNOWN_KEYS =
      pattern(
          "%s was compared whole, because the keys that changed are not known after (.+)\\. To capture keys");
  private static final Pattern ALTERED_TRIGGERS =
      pattern("%s was compared whole, because it or its triggers were altered");
  private static final List<Pattern> REPAIR_DUE =
      List.of(
          pattern("%s was (?:altered|restored or replaced) directly, and "),
          pattern("%s or its triggers were altered, so "),
          pattern("the history of %s was edited, so "),
          pattern("this role cannot update the history of %s\\. "),
          pattern("could not bring the history of %s up to date "));

  private WarningReader() {}

  public static void read(String warning, Activity activity) {
    if (activity.equals(Activity.NONE) || warning.length() > LONGEST) {
      return;
    }
    Matcher keys = UNKNOWN_KEYS.matcher(warning);
    if (keys.lookingAt()) {
      activity.comparedWhole(keys.group(1), keys.group(2));
    }
    Matcher triggers = ALTERED_TRIGGERS.matcher(warning);
    if (triggers.lookingAt()) {
      activity.comparedWhole(triggers.group(1), "altered triggers");
    }
    REPAIR_DUE.stream()
        .map(pattern -> pattern.matcher(warning))
        .filter(Matcher::lookingAt)
        .forEach(due -> activity.repairDue(due.group(1), warning));
  }

  private static Pattern pattern(String withTable) {
    return Pattern.compile(withTable.replace("%s", TABLE), Pattern.DOTALL);
  }
}
