package dev.hindsight.dbt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.internal.dbt.document.BadFileException;
import dev.hindsight.internal.dbt.project.DbtSnapshot;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class BadYamlTest {
  private static final String FILE = "snapshots/billing/billing.yml";

  private ProjectFolder project;
  private List<DbtSnapshot> clean;

  @BeforeEach
  void copy(@TempDir Path folder) throws Exception {
    project = ProjectFolder.sampleWithoutManifest(folder);
    clean = project.read().snapshots();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "windows-1252"})
  void aFileIsReadAsWindowsSavesIt(String charset) throws Exception {
    String text =
        (charset.startsWith("UTF") ? "\uFEFF" : "")
            + ("# Führung\n---\n" + project.text(FILE) + "\t\n---\n").replace("\n", "  \r\n");
    Files.writeString(project.root().resolve(FILE), text, Charset.forName(charset));
    assertThat(project.read().snapshots()).isEqualTo(clean);
  }

  @Test
  void anchorsScalarsForListsAndStraySpacesChangeNothing() throws Exception {
    project.write(
        FILE,
        """
        x-shared: &shared
          unique_key: wrong
          updated_at: &column " updated_at "
        snapshots:
          name: snap_subscriptions
          relation: "{{ source( 'billing' , 'subscriptions' ) }}"
          description: {{ doc('é') }}
        \u00A0\u00A0config:
            unique_key :\u00A0[subscription_id]
            <<: *shared
            updated_at: *column
            enabled: True
        """);
    project.write(
        "snapshots/billing/more.yaml",
        """
        snapshots:
        - {name: snap_invoice_lines, relation: "source('billing','invoice_lines')", config: {
            alias: invoice_lines, unique_key: "invoice_id, line_no", strategy: Check,
            check_cols: "quantity, amount", snapshot_meta_column_names: {dbt_is_deleted: is_deleted}}}
        """);
    project.write("models/empty.yml", "");
    assertThat(project.read().snapshots()).isEqualTo(clean);
  }

  @Test
  void anAccentInANameIsKeptAndNeverMisread() throws Exception {
    project.replace(FILE, "alias: invoice_lines", "alias: écritures");
    assertThat(project.snapshot("snap_invoice_lines")).contains("analytics_history.\"écritures\"");
    Files.writeString(project.root().resolve(FILE), project.text(FILE), ISO_8859_1);
    assertRefused("line 11: this value is not in UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      strategy: check             | strategy: chek                    | line 13: expected one of timestamp, check
      strategy: check             | strategy: check.                  | line 13: expected one of timestamp, check
      strategy: check             | strategy: check: all              | line 13: this is not YAML
      strategy: check             | strategy: *nothing                | line 13: no earlier value has the anchor
      strategy: check             | strategy: {{ var('s') }}          | line 13: expected a single value
      strategy: check             | hard_deletes: keep                | line 8: this snapshot has no updated_at
      alias: invoice_lines        | hard_deletes: keep                | line 11: expected one of ignore, invalidate
      alias: invoice_lines        | invalidate_hard_deletes: false    | line 11: invalidate_hard_deletes is set along
      alias: invoice_lines        | enabled: maybe                    | line 11: expected true or false
      [quantity, amount]          | ['f(quantity']                    | line 14: check_cols needs a column
      dbt_is_deleted:             | dbt_deleted:                      | line 16: expected one of dbt_scd_id
      `  unique_key: subscription_id` | `  key: subscription_id`      | line 2: this snapshot has no unique_key
      `'subscriptions')`          | `'subscription')`                 | line 3: source('billing', 'subscription') is not declared
      `source('billing', 'subscriptions')` | billing.subscriptions    | line 3: expected source(
      name: snap_invoice_lines    | name: snap_subscriptions          | line 8: the snapshot snap_subscriptions is also defined
      name: snap_invoice_lines    | title: snap_invoice_lines         | line 8: "name" is missing
      snapshots:                  | Snapshot:                         | line 2: "Snapshot" would hide
      """)
  void aMistakeIsNamedWithItsFileAndLine(String old, String text, String message) throws Exception {
    project.replace(FILE, old, text);
    assertRefused(message);
  }

  @Test
  void aSettingOutsideConfigOrASecondDocumentIsNotPassedOver() throws Exception {
    String text = project.text(FILE);
    project.write(FILE, text + "    hard_deletes: ignore\n");
    assertRefused("line 17: hard_deletes has no effect here");
    project.write(FILE, text + "---\nsnapshots: []\n");
    assertRefused("line 18: a second document");
    project.write(FILE, text + "\u0000");
    assertRefused("line 17: YAML does not allow the character U+0000");
  }

  @Test
  void aHugeDeepOrSelfMultiplyingFileIsRefused() throws Exception {
    project.write(FILE, "a: " + "[".repeat(1_000_000));
    assertRefused("line 1: nested more than 64 deep");

    StringBuilder bomb = new StringBuilder("a0: &a0 [x, x]\n");
    for (int i = 1; i < 60; i++) {
      bomb.append("a%d: &a%1$d [*a%d, *a%2$d]\n".formatted(i, i - 1));
    }
    project.write(FILE, bomb.toString());
    assertThatThrownBy(project::read).hasMessageContaining("aliases repeat over a million values");

    project.write(FILE, "#".repeat(6 << 20));
    assertThatThrownBy(project::read).hasMessageContaining("billing.yml: is over 5 MB");
  }

  @Test
  void oneLongValueIsReadInTime() throws Exception {
    project.write("models/long.yml", "description: " + "x".repeat(4 << 20));
    assertThat(project.read().snapshots()).isEqualTo(clean);
  }

  private void assertRefused(String message) {
    assertThatThrownBy(project::read)
        .isInstanceOf(BadFileException.class)
        .hasMessageContaining("billing.yml, " + message);
  }
}
