package dev.hindsight.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaModifier;
import dev.hindsight.testing.Modules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What must have one home in the code. */
class ConventionsTest {
  private static final Pattern FIRST_WORD = Pattern.compile("\\.(is|word|keyword)\\(0[,)]");

  /** The exceptions rebuild an error that PostgreSQL or the server has sent. */
  @Test
  void everyErrorComesFromTheList() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..internal.error..")
        .and()
        .haveNameNotMatching(".*\\.(Failure|PgjdbcErrors|ServerError)")
        .should()
        .callConstructorWhere(
            describe(
                "makes an SQLException of its own",
                call ->
                    call.getTargetOwner().isAssignableTo(SQLException.class)
                        && !call.getTargetOwner().getSimpleName().equals("ServerError")))
        .check(LayeringTest.CLASSES);
  }

  @Test
  void planningChangesNothing() {
    noClasses()
        .that()
        .haveNameMatching(".*\\.(PlanCache|FactLoader)")
        .should()
        .dependOnClassesThat(
            resideInAPackage("..internal.ddl")
                .or(
                    describe(
                        "keep a session's duties",
                        type ->
                            type.getSimpleName().matches("Repairs|CatchUp|Session|.*Transaction"))))
        .orShould()
        .callMethodWhere(describe("runs DDL", call -> call.getName().equals("execute")))
        .check(LayeringTest.CLASSES);
  }

  @Test
  void noRecordHasSeveralBooleans() {
    assertThat(
            LayeringTest.CLASSES.stream()
                .filter(type -> type.isRecord() && booleans(type) > 1)
                .map(JavaClass::getName))
        .isEmpty();
  }

  @Test
  void onlyTheGrammarLooksAtAStatementsFirstWord() throws IOException {
    for (Path module : List.of(Modules.DRIVER, Modules.SERVER)) {
      try (Stream<Path> files = Files.walk(module.resolve("src/main/java"))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          assertThat(Files.readAllLines(file))
              .as(file.toString())
              .noneMatch(FIRST_WORD.asPredicate());
        }
      }
    }
  }

  private static long booleans(JavaClass record) {
    return record.getFields().stream()
        .filter(field -> !field.getModifiers().contains(JavaModifier.STATIC))
        .filter(field -> field.getRawType().isEquivalentTo(boolean.class))
        .count();
  }
}
