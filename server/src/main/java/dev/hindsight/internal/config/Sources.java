package dev.hindsight.internal.config;

import java.lang.reflect.Method;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** Fills the settings that no flag gave: from the environment, and failing that from the file. */
public final class Sources {
  private static final String PREFIX = "HINDSIGHT_";

  /** Variables that other commands read. */
  private static final Set<String> OTHER_VARIABLES =
      Set.of("HINDSIGHT_URL", "HINDSIGHT_USER", "HINDSIGHT_PASSWORD");

  private final Map<String, OptionSpec> options = new TreeMap<>();
  private final Set<OptionSpec> given = new HashSet<>();

  private Sources(CommandSpec command) {
    for (Method method : ServerSettings.class.getMethods()) {
      String flag = method.getAnnotation(Option.class).names()[0];
      options.put(flag.substring(2), command.findOption(flag));
    }
  }

  /** The settings that these flags give, with nothing from the environment. */
  public static ServerSettings parse(String... flags) throws StartupException {
    CommandLine line = new CommandLine(ServerSettings.class);
    ServerSettings settings = line.getCommand();
    complete(settings, line.parseArgs(flags), Map.of());
    return settings;
  }

  /**
   * Completes the settings of a parsed command.
   *
   * @return warnings about unknown variables, which are not errors because other programs share the
   *     environment
   */
  public static List<String> complete(
      ServerSettings settings, ParseResult parsed, Map<String, String> environment)
      throws StartupException {
    Sources sources = new Sources(parsed.commandSpec());
    sources.given.addAll(parsed.matchedOptions());
    List<String> warnings = sources.readEnvironment(environment);
    Path file = settings.config();
    if (file != null) {
      sources.readFile(file);
    }
    return warnings;
  }

  /** One line for each setting that has a value. */
  public static List<String> describe(CommandSpec command) {
    List<String> lines = new ArrayList<>();
    new Sources(command)
        .options.forEach(
            (key, option) -> {
              Object value = option.getValue();
              if (value instanceof Duration time) {
                value = time.toString().substring(2).toLowerCase(Locale.ROOT);
              } else if (value instanceof InetAddress address) {
                value = address.getHostAddress();
              }
              if (value != null && !key.equals("config")) {
                lines.add(key + ": " + value);
              }
            });
    return lines;
  }

  private List<String> readEnvironment(Map<String, String> environment) throws StartupException {
    List<String> warnings = new ArrayList<>();
    for (Map.Entry<String, String> variable : environment.entrySet()) {
      String name = variable.getKey();
      if (!name.startsWith(PREFIX)
          || OTHER_VARIABLES.contains(name)
          || variable.getValue().isBlank()) {
        continue;
      }
      String key = normal(name.substring(PREFIX.length()));
      OptionSpec option = options.get(key);
      if (option == null) {
        String nearest = PREFIX + nearest(key).toUpperCase(Locale.ROOT).replace('-', '_');
        warnings.add(name + " is not a setting and is ignored. The nearest is " + nearest + ".");
      } else {
        offer(option, convert(option, variable.getValue().strip(), name));
      }
    }
    return warnings;
  }

  private void readFile(Path file) throws StartupException {
    Set<String> seen = new HashSet<>();
    for (SettingsFile.Entry entry : SettingsFile.read(file)) {
      String key = normal(entry.key());
      OptionSpec option = options.get(key);
      if (option == null || key.equals("config")) {
        throw new StartupException(
            "%s: \"%s\" is not a setting. The nearest is %s; hindsight serve --help lists them all."
                .formatted(entry.place(), entry.key(), nearest(key)));
      }
      if (!seen.add(key)) {
        throw new StartupException(entry.place() + ": " + key + " is set twice. Remove one.");
      }
      if (Set.of("", "~", "null").contains(entry.value())) {
        throw new StartupException(
            entry.place() + ": " + key + " has no value. Give one, or remove the line.");
      }
      Object value = convert(option, entry.value(), entry.place() + ": " + key);
      offer(option, value instanceof Path path ? file.resolveSibling(path) : value);
    }
  }

  private void offer(OptionSpec option, Object value) {
    if (given.add(option)) {
      option.setValue(value);
    }
  }

  private static Object convert(OptionSpec option, String text, String source)
      throws StartupException {
    try {
      return option.converters()[0].convert(text);
    } catch (Exception e) {
      throw new StartupException(source + ": " + e.getMessage() + ".", e);
    }
  }

  private static String normal(String key) {
    return key.toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The key that shares the most pairs of letters with this one. */
  private String nearest(String key) {
    return options.keySet().stream()
        .filter(known -> !known.equals("config"))
        .max(Comparator.comparingDouble(known -> likeness(known, key)))
        .orElseThrow();
  }

  private static double likeness(String known, String key) {
    long shared =
        IntStream.range(1, known.length())
            .filter(i -> key.contains(known.substring(i - 1, i + 1)))
            .count();
    return (double) shared / (known.length() + key.length());
  }
}
