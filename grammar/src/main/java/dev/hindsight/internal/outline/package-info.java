/** What a statement does, as far as Hindsight must know: its kind, writes and table references. */
@NullMarked
package dev.hindsight.internal.outline;

import org.jspecify.annotations.NullMarked;
