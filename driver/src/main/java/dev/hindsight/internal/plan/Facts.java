package dev.hindsight.internal.plan;

import dev.hindsight.internal.catalog.Relation;
import dev.hindsight.internal.catalog.Routines;
import dev.hindsight.internal.lexer.Name;
import java.util.Map;

/**
 * What the catalog says about one statement.
 *
 * @param named its write targets and temporal tables, by the names it uses; an unknown name is
 *     absent
 * @param children the tables that its writes can cascade to, by oid
 */
public record Facts(
    boolean tracksAnything,
    Routines routines,
    Map<Name, Relation> named,
    Map<String, Relation> children) {

  /** For a statement that no catalog can make a difference to. */
  public static final Facts NONE = new Facts(false, Routines.NONE, Map.of(), Map.of());
}
