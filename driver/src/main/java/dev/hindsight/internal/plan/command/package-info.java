/** Expands RESTORE TABLE, DELETE HISTORY and ERASE HISTORY to SQL that PostgreSQL runs. */
@NullMarked
package dev.hindsight.internal.plan.command;

import org.jspecify.annotations.NullMarked;
