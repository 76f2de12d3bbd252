package dev.hindsight.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.internal.error.Problem;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

class JdbcProxyTest {
  @Test
  void aMethodIsMatchedByItsNameAndItsParameters() throws SQLException {
    ResultSet rows = new OneGetter().as(ResultSet.class);

    assertThat(rows.getString(2)).isEqualTo("column 2");
    assertThat(rows.getString("label")).isEqualTo("undeclared getString");
  }

  @Test
  void aPublicMethodThatImplementsNothingIsAnError() {
    assertThatThrownBy(Misspelt::new).hasMessageContaining("getStrnig(int) implements no method");
    assertThatThrownBy(WrongParameter::new)
        .hasMessageContaining("getString(long) implements no method");
  }

  @Test
  void anExceptionArrivesAsItWasThrown() {
    ResultSet rows = new OneGetter().as(ResultSet.class);

    assertThatThrownBy(() -> rows.getString(0))
        .isExactlyInstanceOf(SQLException.class)
        .hasMessage("no column 0");
  }

  @Test
  void itUnwrapsOnlyToItself() throws SQLException {
    ResultSet rows = new OneGetter().as(ResultSet.class);

    assertThat(rows.unwrap(ResultSet.class)).isSameAs(rows);
    assertThat(rows.isWrapperFor(OneGetter.class)).isFalse();
    assertThatThrownBy(() -> rows.unwrap(Statement.class)).hasMessage("not a Statement");
  }

  static class OneGetter extends JdbcProxy {
    OneGetter() {
      super(ResultSet.class);
    }

    public String getString(int column) throws SQLException {
      if (column == 0) {
        throw Problem.INVALID_ARGUMENT.exception("no column 0");
      }
      return "column " + column;
    }

    @Override
    protected SQLException cannotUnwrap(Class<?> type) {
      return Problem.NOT_SUPPORTED.exception("not a " + type.getSimpleName());
    }

    @Override
    protected Object callDeclared(Method own, Object[] arguments) throws SQLException {
      return call(this, own, arguments);
    }

    @Override
    protected Object callUndeclared(Method method, Object[] arguments) {
      return "undeclared " + method.getName();
    }
  }

  static final class Misspelt extends OneGetter {
    public String getStrnig(int column) {
      return "";
    }
  }

  static final class WrongParameter extends OneGetter {
    public String getString(long column) {
      return "";
    }
  }
}
