/** Logins, and the pools of backend connections that they open. */
@NullMarked
package dev.hindsight.internal.pool;

import org.jspecify.annotations.NullMarked;
