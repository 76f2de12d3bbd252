/**
 * Hindsight's public Java API: the JDBC driver and its data source. Every other package is
 * internal.
 */
@NullMarked
package dev.hindsight.jdbc;

import org.jspecify.annotations.NullMarked;
