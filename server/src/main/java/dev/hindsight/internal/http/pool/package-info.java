/** Logins, and the pools of backend connections that they open. */
@NullMarked
package dev.hindsight.internal.http.pool;

import org.jspecify.annotations.NullMarked;
