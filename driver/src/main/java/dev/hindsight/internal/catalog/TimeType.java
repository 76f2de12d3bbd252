package dev.hindsight.internal.catalog;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A type that versions can be timed in, spelled as {@code format_type} spells it. */
public record TimeType(String sql) {
  public static final TimeType TIMESTAMP = new TimeType("timestamp without time zone");
  public static final TimeType TIMESTAMPTZ = new TimeType("timestamp with time zone");

  private static final Pattern FORMS =
      Pattern.compile("date|timestamp(?:\\((\\d)\\))? with(?:out)? time zone");

  public static Optional<TimeType> of(String type) {
    return FORMS.matcher(type).matches() ? Optional.of(new TimeType(type)) : Optional.empty();
  }

  public boolean hasZone() {
    return sql.endsWith(" with time zone");
  }

  /** SQL for the first value after this one. A day is too long to skip, so a date stays. */
  public String after(String value) {
    Matcher form = FORMS.matcher(sql);
    if (sql.equals("date") || !form.matches()) {
      return value;
    }
    int digits = form.group(1) == null ? 6 : Integer.parseInt(form.group(1));
    return value + " + interval '" + (int) Math.pow(10, 6 - digits) + " microseconds'";
  }
}
