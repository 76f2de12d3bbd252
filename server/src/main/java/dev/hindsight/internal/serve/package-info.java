/** Puts the server's parts together, and takes them apart in order. */
@NullMarked
package dev.hindsight.internal.serve;

import org.jspecify.annotations.NullMarked;
