package dev.hindsight.internal.cli;

import picocli.CommandLine.Command;

@Command(
    name = "dbt",
    description = "Takes over from dbt snapshots.",
    subcommands = DbtImportCommand.class,
    footerHeading = "%nExamples:%n",
    footer = {"  hindsight dbt import ~/analytics --dry-run", "  hindsight dbt import --help"})
final class DbtCommand {}
