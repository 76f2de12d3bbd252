/** The server's metrics and log lines about histories. */
@NullMarked
package dev.hindsight.internal.monitor;

import org.jspecify.annotations.NullMarked;
