/** Shows one row's history as a timeline. */
@NullMarked
package dev.hindsight.internal.cli.log;

import org.jspecify.annotations.NullMarked;
