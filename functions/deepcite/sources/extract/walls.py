"""Pages that stand in for the one asked for: walls, soft 404s and empty shells.

A page is judged by how much of it speaks to the visitor in the phrases of walls.json, and only if it is short.
So an article about captchas passes, and so does a short page that merely has a cookie notice.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from deepcite.sources.model import Status, Unreadable

# Sizes are in UTF-8 bytes, which weighs ideographs fairly: 3,000 is about 500 English words.
MAX_WALL_BYTES = 3000
MAX_STUB_BYTES = 1200
MAX_TITLED_BYTES = 400
MAX_SHELL_BYTES = 60

_QUOTED = re.compile(r'```.*?```|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|「[^」\n]*」|„[^“\n]*“|«[^»\n]*»|^\|[^\n]*', re.S | re.M)
_TITLE_SEPARATOR = re.compile(r"\s[-–—·:]\s|[|｜_]")
_SENTENCE_END = re.compile(r"\w[.!?](?:\s|$)|[。！？]")


@dataclass(frozen=True)
class _Wall:
    status: Status
    reason: str
    share: float  # of a page's text, in lines that hold a phrase
    titles: re.Pattern[str]
    phrases: re.Pattern[str]

    def share_of(self, lines: list[str]) -> float:
        matched = sum(len(line) for line in lines if self.phrases.search(_QUOTED.sub(" ", line)))
        return matched / max(1, sum(map(len, lines)))


@cache
def _walls() -> dict[str, _Wall]:
    kinds = json.loads(Path(__file__).with_name("walls.json").read_text(encoding="utf-8"))
    return {
        name: _Wall(
            kind["status"],
            kind["reason"],
            kind["share"],
            re.compile(rf"\W*(?:{'|'.join(kind['titles'])})\W*"),
            re.compile("|".join(kind["phrases"])),
        )
        for name, kind in kinds.items()
    }


def refuse_wall(text: str, title: str | None) -> None:
    size = len(text[: MAX_WALL_BYTES + 1].encode(errors="replace"))
    if size > MAX_WALL_BYTES or "```" in text:
        return
    lines = _lines(text)
    names = [part.strip() for name in (*_lines(title or ""), *lines[:1]) for part in _TITLE_SEPARATOR.split(name)]
    for wall in _walls().values():
        share = wall.share_of(lines)
        titled = any(wall.titles.fullmatch(name) for name in names)
        if (titled and (share or size <= MAX_TITLED_BYTES)) or share >= _share_needed(wall, size):
            raise Unreadable(wall.status, wall.reason)


def _share_needed(wall: _Wall, size: int) -> float:
    return wall.share if size <= MAX_STUB_BYTES else max(wall.share, 0.5)


def refuse_shell(text: str, whole_page: str, scripted: bool) -> None:
    """When the content is not even a sentence, the rest of the page may say why."""
    body = "\n".join(line for line in text[:MAX_WALL_BYTES].splitlines() if not line.startswith("#")).strip()
    if len(body.encode(errors="replace")) > MAX_SHELL_BYTES or _SENTENCE_END.search(body) or "|" in body:
        return
    for wall in _suspects(_lines(whole_page), scripted and len(body) < 20):
        raise Unreadable(wall.status, wall.reason)


def _suspects(lines: list[str], only_scripts: bool) -> Iterator[_Wall]:
    yield from (wall for wall in _walls().values() if wall.share_of(lines))
    if only_scripts:
        yield _walls()["scripts"]


def _lines(text: str) -> list[str]:
    return [folded for line in text.splitlines() if (folded := line.strip("#-> \t").lower().replace("’", "'"))]
