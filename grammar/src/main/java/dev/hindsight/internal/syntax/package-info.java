/** Hindsight's own clauses and statements, parsed and printed by Calcite. */
@NullMarked
package dev.hindsight.internal.syntax;

import org.jspecify.annotations.NullMarked;
