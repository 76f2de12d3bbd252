package dev.hindsight.jars;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.testing.Program;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoIT {
  @Test
  void playsItsStoriesFromTheInstalledJarAndLeavesNothingBehind(@TempDir Path folder)
      throws Exception {
    Jars.installIn(folder);
    Path scratch = Files.createDirectory(folder.resolve("tmp"));

    Program.Result demo =
        Program.run(
            List.of(
                Program.jdkTool("java"),
                "-Djava.io.tmpdir=" + scratch,
                "-Duser.timezone=Asia/Tokyo",
                "-jar",
                folder.resolve("hindsight.jar").toString(),
                "demo"));

    assertThat(demo.err()).isEmpty();
    assertThat(demo.code()).isZero();
    // The ids are those that dbt gives the upgraded subscription and the renamed student.
    assertThat(demo.out())
        .containsSubsequence(
            "UPDATE subscriptions SET plan_code = 'plus'",
            "hindsight.note_1(",
            "c6154eed711d00e39d46d3702ba82d15",
            "102 | basic",
            "102 | plus",
            "0997cc99553ebd9084001ca67bca9b1b",
            "AS OF now()",
            "1 | HARRY\n 3 | Hermione\n(2 rows)",
            "UPDATE prices SET price = 0",
            "RESTORE TABLE prices",
            "apple |     3\npear  |     4\nplum  |     5");
    assertThat(scratch).isEmptyDirectory();
    assertThat(
            ProcessHandle.allProcesses().flatMap(process -> process.info().commandLine().stream()))
        .noneMatch(command -> command.contains(scratch.toString()));
  }
}
