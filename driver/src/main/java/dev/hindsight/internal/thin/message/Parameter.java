package dev.hindsight.internal.thin.message;

import org.jspecify.annotations.Nullable;

/** A bound value. The server hands it to pgjdbc, which does any conversion that is left. */
public sealed interface Parameter {
  /** A gap before a later parameter. */
  record Unset() implements Parameter {}

  record Null(int sqlType, @Nullable String typeName) implements Parameter {}

  /** A value whose class decides its type. Bytes are a {@code ByteString}. */
  record Value(Object value) implements Parameter {}

  /** A value and the {@code java.sql.Types} code to convert it to; a scale of -1 is none. */
  record Cast(Object value, int sqlType, int scale) implements Parameter {}

  /** The text of a value of the PostgreSQL type with this name. */
  record Typed(String typeName, @Nullable String text) implements Parameter {}
}
