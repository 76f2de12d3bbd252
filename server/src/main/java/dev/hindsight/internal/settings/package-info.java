/** The server's settings, and their three sources: flags, the environment and a YAML file. */
@NullMarked
package dev.hindsight.internal.settings;

import org.jspecify.annotations.NullMarked;
