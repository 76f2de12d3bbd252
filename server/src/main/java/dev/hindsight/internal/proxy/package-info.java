/** Runs clients' requests on their backends, whichever driver sent them. */
@NullMarked
package dev.hindsight.internal.proxy;

import org.jspecify.annotations.NullMarked;
