/** The SQL shell: runs typed or scripted statements and prints their results. */
@NullMarked
package dev.hindsight.internal.cli.shell;

import org.jspecify.annotations.NullMarked;
