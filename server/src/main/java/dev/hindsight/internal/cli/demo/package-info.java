/** The demo: short stories, played through the real driver. */
@NullMarked
package dev.hindsight.internal.cli.demo;

import org.jspecify.annotations.NullMarked;
