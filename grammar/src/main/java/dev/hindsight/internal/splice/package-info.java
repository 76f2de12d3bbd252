/** Edits to SQL text that leave every other character alone and remember where it went. */
@NullMarked
package dev.hindsight.internal.splice;

import org.jspecify.annotations.NullMarked;
