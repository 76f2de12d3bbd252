package dev.hindsight.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.sql.SQLException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Assertions about errors. */
public final class Expect {
  private Expect() {}

  /** Asserts that the call fails with this SQLSTATE, and returns the error. */
  public static SQLException assertState(String state, ThrowingCallable call) {
    SQLException error = catchThrowableOfType(SQLException.class, call);
    assertThat((Throwable) error).as("an error with SQLSTATE " + state).isNotNull();
    assertThat(error.getSQLState()).as(error.getMessage()).isEqualTo(state);
    return error;
  }
}
