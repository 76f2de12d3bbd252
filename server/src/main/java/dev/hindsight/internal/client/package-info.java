/** What the commands that speak SQL to Hindsight have in common. */
@NullMarked
package dev.hindsight.internal.client;

import org.jspecify.annotations.NullMarked;
