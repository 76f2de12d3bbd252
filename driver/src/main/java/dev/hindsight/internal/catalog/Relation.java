package dev.hindsight.internal.catalog;

import dev.hindsight.internal.lexer.Name;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A table or view, with what a write to it can trigger, as the current role sees it. Partitions and
 * other children count as part of it.
 *
 * @param tracking its own, or that of the table which it is a partition or child of
 * @param historyOf the tracked table whose history it is
 * @param readableColumns those that the current role may read
 * @param functions the names of those that its triggers, defaults, checks and policies call
 * @param references the foreign keys that act when its rows change
 */
public record Relation(
    String oid,
    Name name,
    Optional<TrackedTable> tracking,
    Optional<String> historyOf,
    Set<Trait> traits,
    Set<String> readableColumns,
    Set<String> functions,
    List<Reference> references) {

  /** What may be true of a relation. Each has a column of its name in the query that loads it. */
  public enum Trait {
    IS_VIEW,
    HAS_CHILDREN,
    /** A write to it lands elsewhere: it is a view, has rules, or has tracked children. */
    INDIRECT,
    /** It has checks or triggers that may wait for the commit. */
    DEFERRABLE,
    /** A trigger or a generation expression can change a key that a write does not assign. */
    KEY_MOVES,
    /** The same, or a foreign server, can give a new row another key than it came with. */
    KEY_SET_LATE,
    /** A MERGE into it can capture its keys by RETURNING. */
    MERGE_RETURNS,
    /** Its policies bind the current role. */
    ROW_SECURITY,
    /** Its policies allow a role to read exactly the rows that it may write. */
    POLICIES_AGREE,
    /** The current role may read all of it. */
    READABLE
  }

  /** A foreign key of the table {@code childOid}. */
  public record Reference(
      String childOid,
      List<String> childColumns,
      List<String> childTypes,
      List<String> parentColumns,
      Action onDelete,
      Action onUpdate) {}

  /** What a foreign key does to the rows that refer to a changed one. */
  public enum Action {
    NONE,
    CASCADE,
    RESET;

    static Action of(String code) {
      return code.equals("c") ? CASCADE : code.equals("n") || code.equals("d") ? RESET : NONE;
    }
  }

  public boolean isView() {
    return traits.contains(Trait.IS_VIEW);
  }

  public boolean hasChildren() {
    return traits.contains(Trait.HAS_CHILDREN);
  }

  public boolean indirect() {
    return traits.contains(Trait.INDIRECT);
  }

  public boolean deferrable() {
    return traits.contains(Trait.DEFERRABLE);
  }

  public boolean keyMoves() {
    return traits.contains(Trait.KEY_MOVES);
  }

  public boolean keySetLate() {
    return traits.contains(Trait.KEY_SET_LATE);
  }

  public boolean mergeReturns() {
    return traits.contains(Trait.MERGE_RETURNS);
  }

  public boolean rowSecurity() {
    return traits.contains(Trait.ROW_SECURITY);
  }

  public boolean policiesAgree() {
    return traits.contains(Trait.POLICIES_AGREE);
  }

  public boolean readable() {
    return traits.contains(Trait.READABLE);
  }

  /** Its tracking, if it is for the proxy to capture the keys. */
  public Optional<TrackedTable> proxyTracking() {
    return tracking.filter(found -> !found.reliesOnTriggers());
  }

  /** Its tracking, unless that belongs to a table above it. */
  public Optional<TrackedTable> ownTracking() {
    return tracking.filter(found -> found.source().equals(name));
  }
}
