/**
 * Decides, with no I/O, what to send for a statement and what its transaction must then do. The
 * packages below do the rewriting, and {@code src/test/resources/golden/plan} shows it by example.
 */
@NullMarked
package dev.hindsight.internal.plan;

import org.jspecify.annotations.NullMarked;
