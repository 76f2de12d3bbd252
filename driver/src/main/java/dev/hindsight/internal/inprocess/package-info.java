/** The in-process driver: wrappers round pgjdbc's JDBC objects. */
@NullMarked
package dev.hindsight.internal.inprocess;

import org.jspecify.annotations.NullMarked;
