/** Runs SNAPSHOT and VERIFY table by table, on demand or on a schedule. */
@NullMarked
package dev.hindsight.internal.maintenance;

import org.jspecify.annotations.NullMarked;
