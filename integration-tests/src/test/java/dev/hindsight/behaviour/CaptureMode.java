package dev.hindsight.behaviour;

import static java.util.stream.Collectors.joining;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The capture mode that a script's tables get unless they name one. Output that only one mode gives
 * stands in lines that start with {@code proxy>} or {@code trigger>}.
 */
enum CaptureMode {
  PROXY,
  TRIGGER;

  private static final Pattern OUTPUT = Pattern.compile("(proxy|trigger)?(>.*)");
  private static final Pattern RECOMMENDS =
      Pattern.compile(
          "> warning: (?:public\\.(\\w+) )?(?=.*compared whole).*capture = 'trigger'.*");
  private static final Pattern ADD =
      Pattern.compile(
          "(?is)ALTER (?:TABLE|SCHEMA) (?:IF EXISTS )?(?<table>[^;]+?)\\s+ADD SYSTEM VERSIONING(?: IF NOT EXISTS)?"
              + "(?:\\s+WITH \\((?<options>(?:'[^']*'|[^'();])+)\\))?(?=\\s*;)");

  static boolean isOutput(String line) {
    return OUTPUT.matcher(line).matches();
  }

  /** The script as it should read after it was played in this mode. */
  String expected(String script) {
    return script
        .lines()
        .filter(line -> expects(line, script))
        .map(line -> OUTPUT.matcher(line).replaceAll("$2") + "\n")
        .collect(joining());
  }

  /** The statements of the script, as they are sent in this mode. A view can have no triggers. */
  String apply(String statements, String script) {
    if (this == PROXY) {
      return statements;
    }
    return ADD.matcher(statements)
        .replaceAll(
            add -> {
              String text = add.group();
              if (text.contains("capture") || isView(add.group(1), script)) {
                return Matcher.quoteReplacement(text);
              }
              return Matcher.quoteReplacement(
                  add.group(2) == null
                      ? text + " WITH (capture = 'trigger')"
                      : text.substring(0, text.length() - 1) + ", capture = 'trigger')");
            });
  }

  private boolean expects(String line, String script) {
    Matcher output = OUTPUT.matcher(line);
    if (!output.matches()) {
      return true;
    }
    // A warning that recommends triggers must not come where they are in use.
    return output.group(1) == null
        ? this == PROXY || !recommendsTriggers(line, script)
        : output.group(1).equalsIgnoreCase(name());
  }

  /** Whether it is such a warning, about a table that the script leaves to this mode. */
  private static boolean recommendsTriggers(String line, String script) {
    Matcher warning = RECOMMENDS.matcher(line);
    return warning.matches()
        && !(warning.group(1) != null
            && Pattern.compile(
                    "TABLE " + Pattern.quote(warning.group(1)) + " ADD [^;]*capture = 'proxy'")
                .matcher(script)
                .find());
  }

  private static boolean isView(String name, String script) {
    return Pattern.compile("(?i)CREATE (MATERIALIZED )?VIEW " + Pattern.quote(name) + "\\s")
        .matcher(script)
        .find();
  }
}
