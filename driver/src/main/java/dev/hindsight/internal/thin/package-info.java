/** The thin driver's JDBC objects, which stand for a connection that the server holds. */
@NullMarked
package dev.hindsight.internal.thin;

import org.jspecify.annotations.NullMarked;
