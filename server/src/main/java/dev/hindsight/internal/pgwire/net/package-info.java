/** The protocol port's sockets: TLS, login, cancel requests and back-pressure. */
@NullMarked
package dev.hindsight.internal.pgwire.net;

import org.jspecify.annotations.NullMarked;
