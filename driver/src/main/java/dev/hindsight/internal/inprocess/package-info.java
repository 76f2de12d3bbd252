/** The in-process driver: JDBC objects that stand in front of pgjdbc's. */
@NullMarked
package dev.hindsight.internal.inprocess;

import org.jspecify.annotations.NullMarked;
