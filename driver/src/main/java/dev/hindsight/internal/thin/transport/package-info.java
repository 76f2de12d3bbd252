/** How the thin driver reaches the server: its URL, one socket, and numbered requests. */
@NullMarked
package dev.hindsight.internal.thin.transport;

import org.jspecify.annotations.NullMarked;
