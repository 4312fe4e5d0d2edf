"""Addresses that the page may link to, and links that open a source at the cited words."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from deepcite.text.marks import visible
from deepcite.text.urls import host_of

MOST_DIRECTIVES = 3
_WHOLE_CHARS, _EDGE_CHARS, _DISTINCT_CHARS = 120, 45, 20
# What extraction writes differently from the page: blanked footnote marks, line ends, powers and inserted quotes.
_NOT_ON_PAGE = re.compile(r"\s{2,}|[\n|“”]|[\w.]*(?:\^|_[({])[\w(){}+-]*", re.ASCII)
# A browser matches whole words only, and without spaces only punctuation is sure to end one.
_WORD_END = re.compile(r"\s|[，。、；：！？]")


def web_address(url: str) -> str | None:
    """The address, fit for an `href`, if it is an http or https one."""
    if not url.lower().startswith(("http://", "https://")) or not host_of(url):
        return None
    return quote(url, safe="%/:?#[]@!$&()*+,;=~", errors="replace")


def deep_link(url: str, sentences: Iterable[str], page: int | None = None) -> str | None:
    """`sentences` are visible words, with a `|` between the cells of a row."""
    if not (address := web_address(url)):
        return None
    base, _, fragment = address.partition("#")
    if page:
        return f"{base}#page={page}"
    directives = list(dict.fromkeys(filter(None, map(_directive, sentences))))[:MOST_DIRECTIVES]
    return f"{base}#{fragment.partition(':~:')[0]}:~:{'&'.join(directives)}" if directives else address


def _directive(sentence: str) -> str | None:
    pieces = (piece.strip() for piece in _NOT_ON_PAGE.split(visible(sentence)))
    runs = [piece for piece in pieces if any(char.isalnum() for char in piece)]
    if not runs:
        return None
    longest = max(runs, key=len)
    if len(longest) < _DISTINCT_CHARS and len(runs) > 1 and "|" in sentence:
        # A short cell may stand anywhere in the page; with its neighbour as a suffix it names the row.
        return f"text={_encoded(runs[0])},-{_encoded(runs[1])}"
    return "text=" + ",".join(map(_encoded, _edges(longest)))


def _edges(run: str) -> list[str]:
    """The whole run if it is short; else its first and last words."""
    cuts = [match.end() for match in _WORD_END.finditer(run)]
    inner = [cut for cut in cuts if _EDGE_CHARS <= cut <= len(run) - _EDGE_CHARS]
    return [run] if len(run) <= _WHOLE_CHARS or not inner else [run[: inner[0]].strip(), run[inner[-1] :].strip()]


def _encoded(words: str) -> str:
    return quote(words, safe="", errors="replace").replace("-", "%2D")
