package dev.hindsight.internal.catalog;

import dev.hindsight.internal.lexer.Name;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a write to a table or view can set off, as the current role sees it. Partitions and other
 * children count as part of it.
 *
 * @param tracking its own, or that of the table which it is a partition or child of
 * @param historyOf the tracked table whose history it is
 * @param indirect whether a write lands elsewhere: it is a view, has rules, or has tracked children
 * @param deferrable whether it has checks or triggers that may wait for the commit
 * @param keyMoves whether a trigger or a generation expression can change a key unasked
 * @param rowSecurity whether its policies bind the current role
 * @param policiesAgree whether they allow a role to read exactly the rows that it may write
 * @param readable whether the current role may read all of it
 * @param readableColumns those that the current role may read
 * @param functions the names of those that its triggers, defaults, checks and policies call
 * @param references the foreign keys that act when its rows change
 */
public record Relation(
    String oid,
    Name name,
    boolean isView,
    Optional<TrackedTable> tracking,
    Optional<String> historyOf,
    boolean hasChildren,
    boolean indirect,
    boolean deferrable,
    boolean keyMoves,
    boolean rowSecurity,
    boolean policiesAgree,
    boolean readable,
    Set<String> readableColumns,
    Set<String> functions,
    List<Reference> references) {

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

  /** Its tracking, unless that belongs to a table above it. */
  public Optional<TrackedTable> ownTracking() {
    return tracking.filter(found -> found.source().equals(name));
  }
}
