package dev.hindsight.internal.recorder;

import static java.util.stream.Collectors.joining;

import dev.hindsight.internal.lexer.Quote;
import java.util.List;

/**
 * What a table's functions must know of it besides its columns. None of it can make them record
 * wrongly by being out of date.
 *
 * @param partitionColumns those by which it or one of its partitions is partitioned
 * @param compoundPartitions whether one of those partition keys has several columns
 * @param ownersPath the schemas in which the functions that it uses look names up
 */
public record Surroundings(
    List<String> partitionColumns, boolean compoundPartitions, List<String> ownersPath) {

  /** The owner's path as a value of search_path, in which nothing hides PostgreSQL's own names. */
  public String searchPath() {
    return ownersPath.stream()
        .map(schema -> Quote.identifier(schema) + ", ")
        .collect(joining("", "pg_catalog, ", "pg_temp"));
  }
}
