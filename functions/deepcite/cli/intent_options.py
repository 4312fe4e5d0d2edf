"""The flags of `run init` and `ask` that state the contract outright."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from deepcite.intent.model import MODES, REPORT_TYPES, TONES

# Flag, what it takes, and its help.
_REPEATABLE = (
    ("--exclude-domain", "DOMAIN", "Never use this site or its subdomains."),
    ("--only-domain", "DOMAIN", "Use no other site."),
    ("--include-domain", "DOMAIN", "Prefer this site."),
    ("--exclude-url", "URL", "Never use this article (a URL, DOI, PMID:N or arXiv:ID), or a mirror of it."),
    ("--include-url", "URL", "Read this page first."),
    ("--exclude-title", "TITLE", "Never use the article with this title."),
)
_SINGLE = (
    ("--since", "DATE", "Exclude sources published before YYYY, YYYY-MM or YYYY-MM-DD."),
    ("--until", "DATE", "Exclude sources published after YYYY, YYYY-MM or YYYY-MM-DD."),
    ("--report-type", "TYPE", f"One of: {', '.join(REPORT_TYPES)}."),
    ("--mode", "MODE", f"One of: {', '.join(MODES)}."),
    ("--tone", "TONE", f"One of: {', '.join(TONES)}."),
    ("--audience", "ROLE", "Who will read the report, such as CTO."),
    ("--language", "TAG", "The report's language, such as en-US, zh or Japanese."),
    ("--sections", "N", "How many sections the report has."),
)


def intent_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the flags. The command gets them as one keyword, `intent_flags`, validated and ready for `build_intent`."""

    @wraps(command)
    def with_flags(*arguments: Any, **keywords: Any) -> Any:
        from deepcite.intent.flags import flags_to_intent

        names = (flag.removeprefix("--").replace("-", "_") for flag, _, _ in (*_REPEATABLE, *_SINGLE))
        flags = flags_to_intent(**{name: keywords.pop(name) for name in names})
        return command(*arguments, intent_flags=flags, **keywords)

    for flag, takes, text in reversed(_SINGLE):
        click.option(flag, metavar=takes, help=text)(with_flags)
    for flag, takes, text in reversed(_REPEATABLE):
        click.option(flag, metavar=takes, multiple=True, help=f"{text} Repeatable.")(with_flags)
    return with_flags
