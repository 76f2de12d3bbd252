/** Hindsight's errors as pgjdbc's classes, which the module {@code grammar} does not have. */
@NullMarked
package dev.hindsight.internal.error.pgjdbc;

import org.jspecify.annotations.NullMarked;
