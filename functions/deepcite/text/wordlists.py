"""The word lists in `data/`: `[section]` lines, `#` comments, and words separated by spaces (`_` joins a phrase)."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

DATA_DIR = Path(__file__).parent / "data"


def read_sections(path: Path, split: Callable[[str], list[str]]) -> dict[str, list[list[str]]]:
    found: dict[str, list[list[str]]] = {}
    lines: list[list[str]] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = found[line.strip("[] ")] = []
        elif line.strip() and not line.startswith("#"):
            lines.append(split(line))
    return found


@cache
def sections(name: str) -> dict[str, list[list[str]]]:
    """Each section of a data file, as the words of each of its lines."""
    return read_sections(DATA_DIR / f"{name}.txt", lambda line: [word.replace("_", " ") for word in line.split()])


@cache
def word_set(name: str, *wanted: str) -> frozenset[str]:
    return frozenset(word for section in wanted for line in sections(name)[section] for word in line)


@cache
def word_map(name: str, section: str) -> dict[str, str]:
    """For lines that read `value word word …`: the value of each word."""
    return {word: line[0] for line in sections(name)[section] for word in line[1:]}
