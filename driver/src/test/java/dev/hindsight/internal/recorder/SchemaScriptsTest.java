package dev.hindsight.internal.recorder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.internal.catalog.StoredNames;
import dev.hindsight.internal.golden.Golden;
import org.junit.jupiter.api.Test;

class SchemaScriptsTest {
  /** Once a revision is released, a change here must come with a higher one. */
  @Test
  void listsWhatBelongsToThisRevision() {
    String contents = SchemaScripts.contents();
    Golden.check(
        "recorder/schema-contents.txt",
        contents.substring(contents.indexOf("SELECT")).replace(' ', '\n') + "\n");
  }

  @Test
  void everySharedFunctionWithAnOldNameIsInstalledUnderItsCurrentOne() {
    String install = String.join("\n", SchemaScripts.install());
    assertThat(StoredNames.IN_FORMAT_ONE.keySet())
        .filteredOn(name -> name.startsWith("hindsight."))
        .isNotEmpty()
        .allMatch(name -> install.contains("CREATE OR REPLACE FUNCTION " + name + "("));
  }
}
