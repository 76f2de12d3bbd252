<#--
  Hindsight's productions. They read a skeleton of the user's text, not the text itself: PostgreSQL's
  lexical rules differ from Calcite's, so each name, value and time expression arrives as a
  placeholder that holds its index in a table kept by the caller. See Skeleton.java.
-->

/** FOR SYSTEM_TIME and the period that follows it. */
Period SystemTimeClause() :
{
    Period period;
}
{
    <FOR> <SYSTEM_TIME>
    (
        <AS> <OF> <HOOK> { period = Period.AS_OF; }
    |
        <FROM> <HOOK> <TO> <HOOK> { period = Period.FROM_TO; }
    |
        <BETWEEN> { period = Period.BETWEEN; }
        [ <SYMMETRIC> { period = Period.BETWEEN_SYMMETRIC; } | <ASYMMETRIC> ]
        <HOOK> <AND> <HOOK>
    |
        <CONTAINED> <IN> <LPAREN> <HOOK> <COMMA> <HOOK> <RPAREN> { period = Period.CONTAINED_IN; }
    |
        <ALL> { period = Period.ALL; }
    |
        <DIFF> <FROM> <HOOK> <TO> <HOOK> { period = Period.DIFF; }
    )
    <EOF>
    { return period; }
}

/** A statement that is Hindsight's own. */
Command HindsightStatement(Command.Placeholders placeholders) :
{
    final Command command;
    final List<List<String>> tables = new ArrayList<List<String>>();
    final List<String> table;
    final List<Command.Assignment> columns = new ArrayList<Command.Assignment>();
    boolean dryRun = false;
}
{
    (
        command = AlterVersioning(placeholders)
    |
        <FILL> <HISTORY> <OF> table = TableName(placeholders)
        <SET> Assignment(placeholders, columns) ( <COMMA> Assignment(placeholders, columns) )*
        { command = Command.fill(table, columns); }
    |
        <SHOW> <SYSTEM> <VERSIONING> { command = new Command.Show(); }
    |
        <SNAPSHOT> [ TableNames(placeholders, tables) ] [ <DRY> <RUN> { dryRun = true; } ]
        { command = new Command.Snapshot(Command.names(tables), dryRun); }
    |
        <VERIFY> <SYSTEM> <VERSIONING> [ TableNames(placeholders, tables) ]
        { command = new Command.Verify(Command.names(tables)); }
    )
    <EOF>
    { return command; }
}

/** A statement that holds the user's expressions. Each time and condition is a question mark. */
Revision.Action RevisionStatement(Command.Placeholders placeholders) :
{
    final Revision.Action action;
}
{
    (
        <RESTORE> <TABLE> TableName(placeholders) <TO> <SYSTEM_TIME> <HOOK>
        [ <WHERE> <HOOK> ] [ <DRY> <RUN> ]
        { action = Revision.Action.RESTORE; }
    |
        <DELETE> <HISTORY> <FROM> TableName(placeholders) <BEFORE> <SYSTEM_TIME> <HOOK>
        { action = Revision.Action.PURGE; }
    |
        <ERASE> <HISTORY> <FROM> TableName(placeholders) <WHERE> <HOOK> [ <DRY> <RUN> ]
        { action = Revision.Action.ERASE; }
    )
    <EOF>
    { return action; }
}

Command AlterVersioning(Command.Placeholders placeholders) :
{
    final List<String> parts;
    final List<Command.Option> given = new ArrayList<Command.Option>();
    final Command.Action action;
    boolean ifExists = false;
}
{
    <ALTER> ( <TABLE> | <VIEW> )
    [ <IF> <EXISTS> { ifExists = true; } ]
    [ <ONLY> ]
    parts = TableName(placeholders)
    (
        <ADD> <SYSTEM> <VERSIONING> [ <WITH> VersioningOptions(placeholders, given) ]
        { action = Command.Action.ADD; }
    |
        <SET> <SYSTEM> <VERSIONING> VersioningOptions(placeholders, given)
        { action = Command.Action.SET; }
    |
        <DROP> <SYSTEM> <VERSIONING>
        { action = Command.Action.DROP; }
    )
    { return Command.alter(action, parts, ifExists, given); }
}

/** The expression arrives as a value, whose text it is. */
void Assignment(Command.Placeholders placeholders, List<Command.Assignment> columns) :
{
    final String column;
}
{
    <QUOTED_IDENTIFIER> { column = placeholders.valueOf(token.image); }
    <EQ> <QUOTED_STRING> { columns.add(new Command.Assignment(column, placeholders.valueOf(token.image))); }
}

void TableNames(Command.Placeholders placeholders, List<List<String>> tables) :
{
    List<String> parts;
}
{
    parts = TableName(placeholders) { tables.add(parts); }
    ( <COMMA> parts = TableName(placeholders) { tables.add(parts); } )*
}

List<String> TableName(Command.Placeholders placeholders) :
{
    final List<String> parts = new ArrayList<String>();
}
{
    <QUOTED_IDENTIFIER> { parts.add(placeholders.valueOf(token.image)); }
    ( <DOT> <QUOTED_IDENTIFIER> { parts.add(placeholders.valueOf(token.image)); } )*
    { return parts; }
}

void VersioningOptions(Command.Placeholders placeholders, List<Command.Option> given) :
{
}
{
    <LPAREN>
    VersioningOption(placeholders, given) ( <COMMA> VersioningOption(placeholders, given) )*
    <RPAREN>
}

void VersioningOption(Command.Placeholders placeholders, List<Command.Option> given) :
{
    final String name;
}
{
    <QUOTED_IDENTIFIER> { name = placeholders.valueOf(token.image); }
    <EQ>
    (
        <QUOTED_STRING> { given.add(Command.Option.of(name, placeholders.valueOf(token.image))); }
    |
        <DEFAULT_> { given.add(Command.Option.reset(name)); }
    )
}
