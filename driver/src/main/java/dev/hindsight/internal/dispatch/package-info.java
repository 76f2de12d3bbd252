/** Implements JDBC's large interfaces with classes that declare only some of their methods. */
@NullMarked
package dev.hindsight.internal.dispatch;

import org.jspecify.annotations.NullMarked;
