package dev.hindsight.internal.error;

/** Every condition that Hindsight's Java code reports, with its SQLSTATE. */
public enum Problem {
  NOT_SUPPORTED("0A000"),
  INVALID_TIME("22007"),
  WRONG_ENCODING("22021"),
  INVALID_OPTION("22023"),
  NULL_KEY("23502"),
  DUPLICATE_KEY("23505"),
  READ_ONLY("25006"),
  TRACKING_DEPENDS_ON_IT("2BP01"),
  NO_SUCH_SCHEMA("3F000"),
  SNAPSHOT_TOO_OLD("40001"),
  NOT_PERMITTED("42501"),
  SYNTAX("42601"),
  NAME_TOO_LONG("42622"),
  COLUMN_CLASH("42701"),
  NO_SUCH_COLUMN("42703"),
  ALREADY_TRACKED("42710"),
  WRONG_TYPE("42804"),
  WRONG_OBJECT("42809"),
  NO_SUCH_TABLE("42P01"),
  DUPLICATE_STATEMENT("42P05"),
  NO_KEY("42P10"),
  TOO_LARGE("54000"),
  TOO_COMPLEX("54001"),
  TOO_MANY_COLUMNS("54011"),
  NOT_TRACKED("55000"),
  WRONG_STATE("55000");

  private final String sqlState;

  Problem(String sqlState) {
    this.sqlState = sqlState;
  }

  public String sqlState() {
    return sqlState;
  }

  public HindsightException because(String cause, String remedy) {
    return new HindsightException(this, cause, remedy);
  }
}
