/** The messages that the thin driver and the server exchange, and their encoding. */
@NullMarked
package dev.hindsight.internal.wire;

import org.jspecify.annotations.NullMarked;
