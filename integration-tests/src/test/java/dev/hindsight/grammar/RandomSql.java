package dev.hindsight.grammar;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes SQL from a small grammar, in which key words turn up as names wherever they may. */
final class RandomSql {
  /** Each rule's first choice ends the recursion. */
  private static final String GRAMMAR =
      """
      text = <statement> | <statement> | <statement> | <statement>; <statement> | <other>; <statement>
      other = CREATE VIEW w AS <query> | CREATE TABLE w AS <query> | EXPLAIN (ANALYZE) <statement> | COPY (<statement>) TO STDOUT | PREPARE p AS <statement> | DECLARE k CURSOR FOR <query> | CREATE RULE r AS ON UPDATE TO a DO ALSO (<write>; <write>) | CREATE FUNCTION f() RETURNS int BEGIN ATOMIC <statement>; END | ALTER TABLE <name> ADD <name> <name> | ALTER TABLE a RENAME <name> TO <name> | ALTER TABLE <name> SET <name> <name> | SHOW <name>
      statement = <query> | <write> | <write> | WITH <cte> <write> | WITH <name> AS (<write>) <select>
      write = DELETE FROM <target> | DELETE FROM <target> USING <from> <where> <returning> | INSERT INTO <table> <source> <returning> | INSERT INTO <table> AS <name> <source> ON CONFLICT DO NOTHING | UPDATE <target> SET v = <value> <where> <returning> | UPDATE <target> SET (v) = (<scalar>) FROM <from> <where> | MERGE INTO <target> USING <item> ON <condition> WHEN MATCHED AND <condition> THEN UPDATE SET v = <value>
      target = <table> | ONLY <table> | <table> <name> | <table> AS <name> | ONLY (<table>) t | <table> *
      source = DEFAULT VALUES | (v) VALUES (<value>) | (v) <scalar> | (v) (<scalar>) | TABLE <table> | (v) OVERRIDING USER VALUE <scalar> | (v) WITH <cte> <scalar>
      returning =  |  | RETURNING <value> <label> | RETURNING *
      query = <select> | <select> | <scalar> UNION <scalar> | (<scalar>) EXCEPT ALL (<scalar>) ORDER BY 1 | WITH <cte> <select> | WITH RECURSIVE <cte>, <cte> <select> | TABLE <table> | VALUES (<value>) | (<query>)
      cte = <name> AS (<query>) | <name> AS NOT MATERIALIZED (<query>) | <name> (<name>) AS (<scalar>)
      select = SELECT FROM <table> | SELECT <value> <label>, <value> <label> FROM <from> <where> <tail> | SELECT DISTINCT ON (<value>) * FROM <from> | SELECT <condition> <label> FROM <from> <tail> | SELECT <value> <label>
      scalar = SELECT '' | SELECT <value> <label> FROM <from> <where> | SELECT <value> <label>
      label =  |  | <name> | AS <word> | <word>
      where =  | WHERE <condition>
      tail =  |  | ORDER BY <value> LIMIT 1 | GROUP BY <value> HAVING <condition> | WINDOW <name> AS (ORDER BY <value>) | FOR UPDATE | FETCH FIRST 1 ROW WITH TIES | FOR READ ONLY
      from = <item> | <item> | <item>, <item> | <item> JOIN <item> ON <condition> | <item> LEFT JOIN <item> USING (id) | <item> NATURAL JOIN <item> | <item> CROSS JOIN <item> | <item> JOIN <item> JOIN <item> ON <condition> ON <condition>
      item = <table> <alias> | <table> <alias> | <name> | ONLY <table> <alias> | (<query>) <alias> | LATERAL (<query>) <name> | (<item> CROSS JOIN <item>) <alias> | ((<item> JOIN <item> ON <condition>)) | upper(<value>) WITH ORDINALITY <alias> | ROWS FROM (lower(<value>)) <alias> | <table> <alias> TABLESAMPLE system (length(<value>)) | CAST(<value> AS text) <alias> | current_date <alias> | COLLATION FOR (<value>) <alias>
      alias =  | <name> | AS <name> | <name> (<name>)
      table = a | b | c | public.a | "b" | C | "Odd name" | public.values | U&"!0061" UESCAPE '!' | U&"#0062" /* /* */ */ uescape E'#' | U&"\\0063"
      condition = true | <value> = <value> | <value> IS DISTINCT FROM <value> | EXISTS (<query>) | <value> IN (<scalar>) | <condition> AND <condition> | <value> IS NOT NULL | <value> = ANY (ARRAY(<scalar>))
      value = 'x' | 'x'::text | $$ FROM c; $$ | E'\\' FROM c' | (<scalar>) | ((<scalar>) UNION <scalar>) | substring(<value> FROM 1 FOR 2) | trim(BOTH FROM <value>) | CASE WHEN <condition> THEN <value> END | extract(year FROM now())::text | (ARRAY[<value>])[1] | COLLATION FOR (<value>) | <value> /* FROM c */ | (SELECT mode() WITHIN GROUP (ORDER BY <value>)) | (SELECT max(<value>) FILTER (WHERE <condition>) OVER ())
      name = t | u | a | b | set | values | conflict | recursive | system | versioning | system_time | history | rows | update | delete | insert | merge | matched | search | cycle | within | ordinality | begin | atomic | materialized | "select" | "from"
      word = select | table | from | join | using | natural | on | do | when | case | end | for | with | union | returning | where | only | lateral | as | distinct | is | not | all | collation | into
      """;

  private static final List<String> PIECES =
      List.of(
          "'",
          "\"",
          "$",
          "$$",
          "$a$",
          "$1",
          "--",
          "/*",
          "*/",
          "\n",
          "\r",
          "\f",
          " ",
          ";",
          "\\",
          "é",
          "😀",
          "a",
          "e",
          "E'",
          "b'",
          "x",
          "U&",
          "u&'",
          " uescape ",
          "'!'",
          "0",
          "1",
          "0x",
          "_",
          ".",
          "+",
          "-",
          "*",
          "/",
          "<",
          "=",
          ">",
          "!",
          "?",
          "@",
          ":",
          "(",
          ")",
          "[",
          "{",
          ",");
  private static final Pattern RULE = Pattern.compile("<([a-z]+)>");
  private static final Map<String, List<String>> RULES = new HashMap<>();
  private static final int MAX_DEPTH = 7;

  static {
    for (String line : GRAMMAR.lines().toList()) {
      int equals = line.indexOf(" = ");
      RULES.put(
          line.substring(0, equals), Splitter.on(" | ").splitToList(line.substring(equals + 3)));
    }
  }

  private final IntUnaryOperator choose;

  /** The function gives a number below the one that it is given. */
  RandomSql(IntUnaryOperator choose) {
    this.choose = choose;
  }

  String statements() {
    return expand("text", 0);
  }

  /** Statements with a clause of Hindsight's or a stray word put in at a random place. */
  String damaged() {
    StringBuilder text = new StringBuilder(statements());
    int at = Math.max(text.indexOf(" ", choose.applyAsInt(text.length())), 0);
    List<String> strays =
        List.of(
            "<word>",
            "FOR SYSTEM_TIME ALL",
            "FOR SYSTEM_TIME AS OF <value>",
            "FOR SYSTEM_TIME AS OF <word>");
    return text.insert(at, " " + fill(pick(strays), MAX_DEPTH - 2)).toString();
  }

  /** Characters that matter to the scanner, in no order. */
  String characters() {
    StringBuilder text = new StringBuilder();
    for (int left = 1 + choose.applyAsInt(10); left > 0; left--) {
      text.append(pick(PIECES));
    }
    return text.toString();
  }

  private String expand(String rule, int depth) {
    List<String> choices = RULES.get(rule);
    boolean leaf = List.of("table", "name", "word", "alias", "label").contains(rule);
    boolean ends = !leaf && choose.applyAsInt(MAX_DEPTH) + 2 < depth;
    return fill(ends ? choices.get(0) : pick(choices), depth);
  }

  private String fill(String form, int depth) {
    return RULE.matcher(form)
        .replaceAll(rule -> Matcher.quoteReplacement(expand(rule.group(1), depth + 1)));
  }

  private String pick(List<String> choices) {
    return choices.get(choose.applyAsInt(choices.size()));
  }
}
