/** The command line. */
@NullMarked
package dev.hindsight.internal.cli;

import org.jspecify.annotations.NullMarked;
