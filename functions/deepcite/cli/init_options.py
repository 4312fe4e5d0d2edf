"""The options that `run init` and `ask` share."""

from collections.abc import Callable
from typing import Any

import click

from deepcite.cli.intent_options import intent_options
from deepcite.runs.settings import TIERS

LOCAL_EXCERPTS = (
    "warning: passages cited from local files are copied into evidence.json, which is meant to be committed"
)

_OPTIONS = (
    click.option("--tier", type=click.Choice(TIERS), default="light", help="How much to spend. Default: light."),
    click.option("--source", "sources", metavar="PATH_OR_URL", multiple=True, help="Start with this. Repeatable."),
    click.option("--no-search", "search", flag_value=False, default=True, help="Use only the given sources."),
    click.option("--follow-up", metavar="SLUG", help="Start from that run's sources."),
    click.option(
        "--backend",
        type=click.Choice(["native", "hyperresearch"]),
        help="Default: hyperresearch if the project has it.",
    ),
)


def init_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command gets keywords that are fields of `pipeline.create.Request`."""
    command = intent_options(command)
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def warn_of_local_excerpts(sources: tuple[str, ...]) -> None:
    from deepcite.sources.queue import is_address

    if not all(map(is_address, sources)):
        click.echo(LOCAL_EXCERPTS, err=True)
