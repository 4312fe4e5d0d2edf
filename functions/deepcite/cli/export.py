"""`deepcite export`."""

from pathlib import Path

import click

from deepcite.cli.base import FILE, Command, Reply, run_option
from deepcite.runs.directory import Run


@click.command(cls=Command)
@run_option()
@click.option("--format", type=click.Choice(["html"]), default="html", show_default=True, expose_value=False)
@click.option("-o", "--output", type=FILE, help="Where to write it. Default: report.html in the run's folder.")
def export(run: Run, output: Path | None) -> Reply:
    """Write a run's report as one page, with the evidence at each citation."""
    from deepcite.export.page import write_run_page

    path = write_run_page(run, output)
    return Reply({"path": str(path)}, f"Wrote {path}")
