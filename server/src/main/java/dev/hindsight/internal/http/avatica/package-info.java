/** Serves Avatica's own clients, through an implementation of Avatica's Meta. */
@NullMarked
package dev.hindsight.internal.http.avatica;

import org.jspecify.annotations.NullMarked;
