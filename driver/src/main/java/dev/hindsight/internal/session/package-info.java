/** Runs plans on one connection, and records a transaction's versions as it commits. */
@NullMarked
package dev.hindsight.internal.session;

import org.jspecify.annotations.NullMarked;
