/** The errors that Hindsight raises itself. */
@NullMarked
package dev.hindsight.internal.error;

import org.jspecify.annotations.NullMarked;
