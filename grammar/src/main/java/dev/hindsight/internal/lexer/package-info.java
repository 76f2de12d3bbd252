/** PostgreSQL's tokens, names and literals. */
@NullMarked
package dev.hindsight.internal.lexer;

import org.jspecify.annotations.NullMarked;
