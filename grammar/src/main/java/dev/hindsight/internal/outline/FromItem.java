package dev.hindsight.internal.outline;

import java.util.Optional;

/** One thing that a FROM clause reads. */
public sealed interface FromItem permits TableReference, FromItem.Derived {
  /** What qualifies its columns, as SQL; none for a subquery without an alias. */
  Optional<String> qualifier();

  /** A subquery, a function, or the name of a common table expression. */
  record Derived(Optional<String> qualifier) implements FromItem {}
}
