/** Recognises a pooler between Hindsight and PostgreSQL, and refuses what it would break. */
@NullMarked
package dev.hindsight.internal.pooler;

import org.jspecify.annotations.NullMarked;
