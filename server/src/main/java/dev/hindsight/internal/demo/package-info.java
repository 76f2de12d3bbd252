/** The demo: short stories, played through the real driver. */
@NullMarked
package dev.hindsight.internal.demo;

import org.jspecify.annotations.NullMarked;
