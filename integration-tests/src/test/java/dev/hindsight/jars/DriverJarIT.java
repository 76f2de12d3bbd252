package dev.hindsight.jars;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.FrontEnd;
import dev.hindsight.testing.Postgres;
import dev.hindsight.testing.Program;
import dev.hindsight.testing.Sql;
import dev.hindsight.testing.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class DriverJarIT {
  private static Jars jars;

  @AutoClose private final TestDatabase database = new TestDatabase();

  @BeforeAll
  static void install(@TempDir Path folder) throws IOException {
    jars = Jars.installIn(folder);
  }

  @Test
  void everyClassButPgjdbcsIsUnderOurOwnName() throws IOException {
    try (JarFile jar = new JarFile(jars.driver().toFile())) {
      assertThat(
              jar.stream()
                  .map(entry -> entry.getName().replaceFirst("^META-INF/versions/\\d+/", ""))
                  .filter(name -> name.endsWith(".class")))
          .isNotEmpty()
          .filteredOn(
              name -> !name.startsWith("dev/hindsight/") && !name.startsWith("org/postgresql/"))
          .isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "IN_PROCESS, alone",
    "THIN, alone",
    "IN_PROCESS, first",
    "THIN, first",
    "IN_PROCESS, last",
    "THIN, last"
  })
  void itWorksAloneAndBesideOldLibraries(FrontEnd frontEnd, String place) throws Exception {
    List<Path> classPath = new ArrayList<>();
    if (!place.equals("alone")) {
      Stream.of("postgresql", "guava", "protobuf-java", "jackson-databind")
          .map(Jars::neighbour)
          .forEach(classPath::add);
    }
    assertThat(classPath).allMatch(Files::exists);
    classPath.add(place.equals("first") ? 0 : classPath.size(), jars.driver());
    Program.Result result = jars.application(classPath, "travel", frontEnd.url(database.name()));
    assertThat(result.err()).isEmpty();
    assertThat(result.out())
        .isEqualToIgnoringNewLines(
            "org.postgresql.util.PGInterval 2026-03-01T00:00:00.000001Z 2026-03-01 09:00:00.000001+09 2026-03-01");
  }

  @Test
  void allThatTheDriversUseOfPgjdbcIsInTheOldestThatTheyAccept() throws IOException {
    Path classes = Path.of("../driver/target/classes");
    assertThat(PgjdbcLinks.missing(classes, Jars.neighbour("postgresql"))).isEmpty();
    assertThat(PgjdbcLinks.missing(classes, Jars.neighbour("postgresql-too-old"))).isNotEmpty();
  }

  @ParameterizedTest
  @EnumSource(
      value = FrontEnd.class,
      names = {"IN_PROCESS", "THIN"})
  void anOlderPgjdbcIsRefusedAtOnce(FrontEnd frontEnd) throws Exception {
    List<Path> classPath = List.of(Jars.neighbour("postgresql-too-old"), jars.driver());
    assertThat(jars.application(classPath, "travel", frontEnd.url(database.name())).err())
        .contains(
            "SQLNonTransientConnectionException: Hindsight needs pgjdbc 42.3.0 or later",
            "has 42.2 in",
            "postgresql-too-old.jar",
            "Upgrade org.postgresql:postgresql");
  }

  @ParameterizedTest
  @EnumSource(
      value = FrontEnd.class,
      names = {"IN_PROCESS", "THIN"})
  void theMavenArtifactWorksWithOnlyItsDeclaredDependencies(FrontEnd frontEnd) throws Exception {
    Path target = Path.of("../driver/target").toAbsolutePath();
    List<Path> classPath = new ArrayList<>(List.of(target.resolve("classes")));
    Stream.of(Files.readString(target.resolve("runtime.classpath")).split(File.pathSeparator))
        .map(Path::of)
        .forEach(classPath::add);
    Program.Result result = jars.application(classPath, "travel", frontEnd.url(database.name()));
    assertThat(result.out()).as(result.err()).contains("2026-03-01T00:00:00.000001Z");
    // A driver in a dependency that fails to load would stop DriverManager from finding later ones.
    assertThat(
            jars.application(
                    classPath,
                    "SELECT 1, 'a'",
                    "jdbc:postgresql://127.0.0.1:" + Postgres.port() + "/postgres")
                .out())
        .startsWith("1 rows");
  }

  @ParameterizedTest
  @EnumSource(
      value = FrontEnd.class,
      names = {"IN_PROCESS", "THIN"})
  void sqllineBrowsesMetadataAndTravelsInTime(FrontEnd frontEnd) throws Exception {
    Sql.run(
        database.connect(),
        "CREATE TABLE p (id int PRIMARY KEY)",
        "CREATE TABLE t (id int PRIMARY KEY REFERENCES p, v text)",
        "ALTER TABLE t ADD SYSTEM VERSIONING",
        "INSERT INTO p VALUES (1)",
        "INSERT INTO t VALUES (1, 'bygone')",
        "DELETE FROM t");
    Path script =
        Files.writeString(
            jars.folder().resolve("browse.sql"),
            """
        !dbinfo
        !tables t
        !columns t
        !primarykeys t
        !importedkeys t
        !indexes t
        SELECT v FROM t FOR SYSTEM_TIME ALL;
        """);
    Program.Result result =
        jars.run(
            List.of(Jars.neighbour("sqlline"), jars.driver()),
            "sqlline.SqlLine",
            "-u",
            frontEnd.url(database.name()),
            "-n",
            "postgres",
            "-p",
            "",
            "--outputformat=csv",
            "--run=" + script);
    assertThat(result.code()).as(result.err()).isZero();
    assertThat(result.out() + result.err())
        .contains(
            "PostgreSQL",
            "'public','t','TABLE'",
            "'t','v','12','text'",
            "'t','id','1','t_pkey'",
            "'t_id_fkey'",
            "'t_pkey','3'",
            "'bygone'")
        .doesNotContain("'t','dbt_");
  }
}
