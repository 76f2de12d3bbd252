/** Generates the SQL objects that record a table's versions. Does no I/O. */
@NullMarked
package dev.hindsight.internal.recorder;

import org.jspecify.annotations.NullMarked;
