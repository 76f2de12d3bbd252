/** Turns an outline and catalog facts into the SQL to send. Does no I/O. */
@NullMarked
package dev.hindsight.internal.plan;

import org.jspecify.annotations.NullMarked;
