/** Runs clients' requests on their backends, whichever driver sent them. */
@NullMarked
package dev.hindsight.internal.http.session;

import org.jspecify.annotations.NullMarked;
