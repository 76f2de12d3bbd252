/** The messages that the thin driver and the server exchange, and their encoding. */
@NullMarked
package dev.hindsight.internal.thin.message;

import org.jspecify.annotations.NullMarked;
