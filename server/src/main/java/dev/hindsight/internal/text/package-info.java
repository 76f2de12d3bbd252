/** Reads text as people save it. */
@NullMarked
package dev.hindsight.internal.text;

import org.jspecify.annotations.NullMarked;
