"""The word lists in `data/`: `[section]` lines, `#` comments, and entries separated by commas."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from deepcite.text.wordlists import read_sections
from deepcite.text.words import is_unspaced

DATA_DIR = Path(__file__).parent / "data"


@cache
def sections(name: str) -> dict[str, list[list[str]]]:
    """Each section of a data file, as the entries of each of its lines."""
    return read_sections(DATA_DIR / f"{name}.txt", lambda line: [e.strip() for e in line.split(",") if e.strip()])


def entries(name: str, section: str) -> list[str]:
    return [entry for line in sections(name)[section] for entry in line]


def phrase_pattern(phrases: Iterable[str]) -> re.Pattern[str]:
    """Finds the longest of the phrases, as whole words. One in capitals must be in capitals: US is not us."""
    choices = []
    for phrase in sorted(phrases, key=len, reverse=True):
        choice = f"(?-i:{re.escape(phrase)})" if phrase.isupper() else re.escape(phrase)
        choices.append(choice if is_unspaced(phrase[0]) else f"(?<![a-zà-ÿ0-9]){choice}(?![a-zà-ÿ0-9])")
    return re.compile("|".join(choices), re.IGNORECASE)


@cache
def section_pattern(name: str, section: str) -> re.Pattern[str]:
    return phrase_pattern(entries(name, section))
