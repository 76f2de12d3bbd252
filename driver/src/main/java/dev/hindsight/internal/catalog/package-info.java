/** What PostgreSQL knows about tables and their tracking, and the queries that fetch it. */
@NullMarked
package dev.hindsight.internal.catalog;

import org.jspecify.annotations.NullMarked;
