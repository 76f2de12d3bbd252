/** Starts, changes and stops tracking, and carries migrations over to the history. */
@NullMarked
package dev.hindsight.internal.ddl;

import org.jspecify.annotations.NullMarked;
