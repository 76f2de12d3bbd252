/** The server's settings, and their three sources: flags, the environment and a YAML file. */
@NullMarked
package dev.hindsight.internal.config;

import org.jspecify.annotations.NullMarked;
