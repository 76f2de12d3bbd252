/** Tracks a dbt project's snapshots, by SQL alone. */
@NullMarked
package dev.hindsight.internal.dbt.importer;

import org.jspecify.annotations.NullMarked;
