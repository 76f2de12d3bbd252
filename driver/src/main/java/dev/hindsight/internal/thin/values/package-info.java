/**
 * Conversions between Java's values and PostgreSQL's text, made on the client so that its zone
 * applies.
 */
@NullMarked
package dev.hindsight.internal.thin.values;

import org.jspecify.annotations.NullMarked;
