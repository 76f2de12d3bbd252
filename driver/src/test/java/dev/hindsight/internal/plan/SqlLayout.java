package dev.hindsight.internal.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Breaks SQL into indented lines for the golden files. It changes only white space. */
final class SqlLayout {
  private static final int WIDTH = 116;

  private static final Pattern CLAUSE =
      Pattern.compile(
          "(?<!DISTINCT|DELETE|FULL) (?=(SELECT|FROM|WHERE|RETURNING|UNION|FULL JOIN|JOIN|(GROUP|ORDER) BY) )");

  /** The spaces inside a clause at which it may be broken, the best first. */
  private static final List<Pattern> WITHIN_CLAUSE =
      List.of(Pattern.compile("(?<=,) "), Pattern.compile(" (?=(AND|OR|WHEN|THEN|ELSE) )"));

  private final List<String> lines = new ArrayList<>();

  private SqlLayout() {}

  static List<String> lines(String sql) {
    SqlLayout layout = new SqlLayout();
    layout.add(sql.replaceAll("\\s+", " ").replace("( ", "(").replaceAll(" ([,)])", "$1"), "  ");
    return layout.lines;
  }

  private void add(String sql, String indent) {
    if (fits(sql, indent)) {
      lines.add(indent + sql);
      return;
    }
    List<String> clauses = split(sql, CLAUSE);
    if (clauses.size() > 1) {
      clauses.forEach(clause -> add(clause, indent));
      return;
    }
    for (Pattern space : WITHIN_CLAUSE) {
      List<String> parts = split(sql, space);
      if (parts.size() > 1) {
        fillLines(parts, indent);
        return;
      }
    }
    openParentheses(sql, indent);
  }

  private void fillLines(List<String> parts, String firstIndent) {
    String indent = firstIndent;
    String line = parts.get(0);
    for (String part : parts.subList(1, parts.size())) {
      if (fits(line + " " + part, indent)) {
        line += " " + part;
      } else {
        add(line, indent);
        indent = firstIndent + "  ";
        line = part;
      }
    }
    add(line, indent);
  }

  /** Puts what the longest pair of parentheses holds on lines of its own. */
  private void openParentheses(String sql, String indent) {
    int open = 0;
    int close = 0;
    for (int i = sql.indexOf('('); i >= 0; i = sql.indexOf('(', closing(sql, i))) {
      if (closing(sql, i) - i > close - open) {
        open = i;
        close = closing(sql, i);
      }
    }
    if (close == 0) {
      lines.add(indent + sql);
      return;
    }
    lines.add(indent + sql.substring(0, open + 1));
    add(sql.substring(open + 1, close), indent + "  ");
    lines.add(indent + sql.substring(close));
  }

  /** Splits at the matches that are outside parentheses. */
  private static List<String> split(String sql, Pattern space) {
    List<String> parts = new ArrayList<>();
    Matcher matcher = space.matcher(sql).useTransparentBounds(true);
    int from = 0;
    for (int i = 0; i < sql.length(); i = sql.charAt(i) == '(' ? closing(sql, i) : i + 1) {
      if (matcher.region(i, sql.length()).lookingAt()) {
        parts.add(sql.substring(from, i));
        from = i + 1;
      }
    }
    parts.add(sql.substring(from));
    return parts;
  }

  private static int closing(String sql, int open) {
    int i = open + 1;
    while (i < sql.length() && sql.charAt(i) != ')') {
      i = (sql.charAt(i) == '(' ? closing(sql, i) : i) + 1;
    }
    return Math.min(i, sql.length());
  }

  private static boolean fits(String sql, String indent) {
    return indent.length() + sql.length() <= WIDTH;
  }
}
