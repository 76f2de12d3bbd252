/** Runs a protocol client's statements through a session, on that client's own backend. */
@NullMarked
package dev.hindsight.internal.pgwire.session;

import org.jspecify.annotations.NullMarked;
