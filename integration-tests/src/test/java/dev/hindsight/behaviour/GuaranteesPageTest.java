package dev.hindsight.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.commons.support.AnnotationSupport.findAnnotatedMethods;
import static org.junit.platform.commons.support.AnnotationSupport.findRepeatableAnnotations;
import static org.junit.platform.commons.support.AnnotationSupport.isAnnotated;

import dev.hindsight.testing.Modules;
import java.io.IOException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.HierarchyTraversalMode;

/** The page names a test as `SomeTest`, `SomeTest.someMethod` or `some-script.sql`. */
class GuaranteesPageTest {
  private static final Path PAGE = Path.of("../docs/guarantees.md");
  private static final Pattern TEST = Pattern.compile("`(\\w+Test(?:\\.\\w+)?)`");
  private static final Pattern SCRIPT = Pattern.compile("`([\\w-]+\\.sql)`");

  /** The rows of a table whose last column is "Tests". */
  private static final Pattern PROMISES = Pattern.compile("\\| Tests \\|\\R.*\\R((?:\\|.*\\R?)+)");

  static Stream<String> tests() throws IOException {
    return all(TEST).distinct();
  }

  static Stream<String> scripts() throws IOException {
    return all(SCRIPT).distinct();
  }

  @Test
  void everyGuaranteeAndEveryLimitNamesATest() throws IOException {
    List<String> tables = all(PROMISES).toList();

    assertThat(tables).as("the tables of guarantees and of limits").hasSizeGreaterThanOrEqualTo(2);
    assertThat(tables.stream().flatMap(String::lines))
        .allSatisfy(
            row ->
                assertThat(row.substring(row.lastIndexOf('|', row.length() - 2)))
                    .containsPattern(TEST + "|" + SCRIPT));
  }

  @ParameterizedTest
  @MethodSource("scripts")
  void aScriptThatItNamesIsPlayedAndExpectsOutput(String name) throws IOException {
    assertThat(BehaviourTest.scriptNames()).contains(name);
    assertThat(Files.readAllLines(BehaviourTest.SCRIPTS.resolve(name)))
        .anyMatch(line -> line.startsWith(">"));
  }

  @ParameterizedTest
  @MethodSource("tests")
  void aTestThatItNamesRuns(String name) throws Exception {
    String[] parts = name.split("\\.", 2);
    List<String> classes =
        Modules.topLevelClasses("test").stream()
            .filter(each -> each.endsWith("." + parts[0]))
            .toList();
    assertThat(classes).as("classes called " + parts[0]).hasSize(1);

    try (URLClassLoader loader = testsOfAllModules()) {
      Class<?> type = loader.loadClass(classes.get(0));
      List<Method> methods =
          findAnnotatedMethods(type, Testable.class, HierarchyTraversalMode.TOP_DOWN).stream()
              .filter(method -> parts.length == 1 || method.getName().equals(parts[1]))
              .toList();

      assertThat(Modifier.isAbstract(type.getModifiers())).as(name + " is abstract").isFalse();
      assertThat(methods).as("the test methods of " + name).isNotEmpty();
      assertEnabled(type);
      for (Method method : methods) {
        assertEnabled(method);
      }
    }
  }

  private static void assertEnabled(AnnotatedElement test) throws IOException {
    assertThat(isAnnotated(test, Disabled.class)).as(test + " is disabled").isFalse();
    for (EnabledIfSystemProperty needs :
        findRepeatableAnnotations(test, EnabledIfSystemProperty.class)) {
      assertThat(Path.of("../.ci/run"))
          .as("what %s needs", test)
          .content()
          .contains("-D" + needs.named() + "=");
    }
  }

  private static URLClassLoader testsOfAllModules() throws IOException {
    List<URL> folders = new ArrayList<>();
    for (Path module : Modules.ALL) {
      folders.add(module.resolve("target/test-classes").toUri().toURL());
    }
    return new URLClassLoader(
        folders.toArray(URL[]::new), GuaranteesPageTest.class.getClassLoader());
  }

  private static Stream<String> all(Pattern pattern) throws IOException {
    return pattern.matcher(Files.readString(PAGE)).results().map(found -> found.group(1));
  }
}
