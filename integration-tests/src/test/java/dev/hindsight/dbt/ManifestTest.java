package dev.hindsight.dbt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestTest {
  private static final String FILE = "target/manifest.json";

  private ProjectFolder project;
  private ObjectNode manifest;

  @BeforeEach
  void copy(@TempDir Path folder) throws IOException {
    project = ProjectFolder.sample(folder);
    manifest = (ObjectNode) new ObjectMapper().readTree(project.text(FILE));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-- all of it\nSELECT * FROM App.Products;",
        "select p.* from {{ source('crm', 'products') }} as p {# where x #}",
        "{{- config(post_hook='grant on {{ this }}', meta={'a': {'b': 1}}) -}} select * from {{source(\"crm\",\"products\")}}",
        "with a as (select * from shop.app.products), b as (select * from a) select * from b",
        "(select * from (select * from app.products) p)"
      })
  void aQueryThatIsTheWholeTable(String query) throws Exception {
    assertThat(products(query)).startsWith("app.products -> snapshots.products_snapshot ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select * from app.products where price > 0",
        "select sku, name from app.products",
        "select *, 1 as one from app.products",
        "select distinct * from app.products",
        "select * from app.products limit 5",
        "select * from only products",
        "select * from app.products, app.customers",
        "select * from app.products p (a, b)",
        "select * from products()",
        "select * from app.products union all select * from app.products",
        "with products as (select * from app.products where true) select * from products"
      })
  void aQueryThatIsNotIsRefused(String query) throws Exception {
    assertThat(products(query)).contains("refused: its query filters", "view model");
  }

  @Test
  void afterDbtParseARefIsLookedUpAndOtherJinjaIsRefused() throws Exception {
    assertThat(products("select * from {{ var('t') }}")).contains("refused", "dbt compile");
    assertThat(products("select * from app.products {% if x %} where y {% endif %}"))
        .contains("dbt compile");

    node("snapshot.shop.active_customers_snapshot").remove("compiled_code");
    assertThat(read("active_customers_snapshot"))
        .contains("does not tell where ref('active_customers') is");
    ObjectNode model = node("model.shop.active_customers").put("name", "active_customers");
    assertThat(read("active_customers_snapshot")).contains("is ephemeral");
    model.put("relation_name", "shop.Marts.\"Active\"");
    assertThat(read("active_customers_snapshot")).startsWith("marts.\"Active\" -> ");
  }

  @Test
  void aManifestThatIsOlderThanTheYamlIsNoticed() throws Exception {
    assertThat(project.read().warnings()).isEmpty();
    project.replace("snapshots/billing/billing.yml", "[quantity, amount]", "[quantity]");
    project.write("snapshots/new.sql", "{% snapshot newer %}{% endsnapshot %}");
    assertThat(project.snapshot("newer")).contains("not in the manifest");
    assertThat(project.snapshot("snap_invoice_lines")).contains("check_cols=quantity, amount");
    assertThat(project.read().warnings())
        .singleElement()
        .asString()
        .contains("snap_invoice_lines has other settings");
  }

  @Test
  void itIsFoundUnderTargetPathAndMayHoldWhatPythonWrites() throws Exception {
    project.write(
        "out/manifest.json",
        "\uFEFF" + project.text(FILE).replace("\"lookback\": 1", "\"lookback\": NaN"));
    Files.delete(project.root().resolve(FILE));
    project.replace("dbt_project.yml", "flags:", "target-path: out\nflags:");
    assertThat(project.snapshot("products_snapshot")).contains("hard_deletes=invalidate");
  }

  @Test
  void aBrokenManifestIsNeverHalfRead() throws Exception {
    project.write(FILE, project.text(FILE).substring(0, 20_000));
    assertThatThrownBy(project::read)
        .hasMessageContainingAll("manifest.json, line ", "not JSON", "--no-manifest");
    project.write(FILE, "{\"nodes\":" + "[".repeat(1_000_000));
    assertThatThrownBy(project::read).hasMessageContaining("nested more than 200 deep");
    project.write(FILE, "{}");
    assertThatThrownBy(project::read).hasMessageContaining("no dbt manifest");
    manifest.withObjectProperty("metadata").put("adapter_type", "snowflake");
    assertThatThrownBy(() -> read("products_snapshot")).hasMessageContaining("is for snowflake");
  }

  private String products(String query) throws Exception {
    node("snapshot.shop.products_snapshot").put("raw_code", query).remove("compiled_code");
    return read("products_snapshot");
  }

  private ObjectNode node(String id) {
    return manifest.withObjectProperty("nodes").withObjectProperty(id);
  }

  private String read(String snapshot) throws Exception {
    project.write(FILE, manifest.toString());
    return project.snapshot(snapshot);
  }
}
