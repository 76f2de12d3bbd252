/** PostgreSQL's messages, and the matching of replies to requests. It knows no sockets. */
@NullMarked
package dev.hindsight.internal.pgwire.message;

import org.jspecify.annotations.NullMarked;
