/** Tells one row's history as a timeline. */
@NullMarked
package dev.hindsight.internal.story;

import org.jspecify.annotations.NullMarked;
