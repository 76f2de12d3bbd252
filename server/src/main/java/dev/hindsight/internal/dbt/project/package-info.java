/** Works out a dbt project's snapshots from its files. It never connects. */
@NullMarked
package dev.hindsight.internal.dbt.project;

import org.jspecify.annotations.NullMarked;
