/** Reads YAML and JSON files into trees that know their lines. */
@NullMarked
package dev.hindsight.internal.dbt.document;

import org.jspecify.annotations.NullMarked;
