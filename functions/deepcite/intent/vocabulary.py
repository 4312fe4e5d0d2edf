"""The word lists in data/: other names for values, and the phrases that the reader looks for."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_DATA = Path(__file__).parent / "data"


@cache
def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((_DATA / f"{name}.toml").read_text(encoding="utf-8"))


def words(name: str) -> list[str]:
    return list(_load("names")[name])


@cache
def aliases(table: str) -> dict[str, str]:
    return {alias: name for name, others in _load("names")[table].items() for alias in (name.lower(), *others)}


def standard_name(table: str, text: str) -> str | None:
    return aliases(table).get(re.sub(r"[\s-]+", "_", text.strip().lower()))


@cache
def cue(name: str) -> re.Pattern[str]:
    """The phrases of that name in the cue files, as one pattern. ASCII mode lets `\\b` work beside Chinese."""
    return re.compile(_expanded(name), re.IGNORECASE | re.ASCII)


def _expanded(name: str) -> str:
    phrases = _load("cues").get(name) or _load("date_cues")[name]
    return re.sub(r"%(\w+)%", lambda other: _expanded(other[1]), f"(?:{'|'.join(phrases)})")
