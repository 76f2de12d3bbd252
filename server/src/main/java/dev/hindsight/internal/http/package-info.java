/** The HTTP port: Avatica's server, the thin driver's requests, health and metrics. */
@NullMarked
package dev.hindsight.internal.http;

import org.jspecify.annotations.NullMarked;
