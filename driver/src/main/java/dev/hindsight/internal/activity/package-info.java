/** What a session tells a server about recording, for its metrics and its log. */
@NullMarked
package dev.hindsight.internal.activity;

import org.jspecify.annotations.NullMarked;
