"""Reading a platform's reply, in which any field can be absent, null or of another type."""

import html
import re
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from deepcite.sources.services.model import ServiceError
from deepcite.text.fence import printable

# Only tags that platforms use, so that List<String> and "a <b and c> d" keep their words.
_INLINE_TAG = re.compile(r"</?(?:b|i|u|a|em|strong|span|mark|sub|sup|scp|mml:\w+)(?:\s+[\w:-]+=[^<>]*)?/?>", re.I)
_BLOCK_TAG = re.compile(r"</?(?:p|br|div|li|ul|h[1-6]|script|img|jats:\w+)(?:\s+[\w:-]+=[^<>]*)?\s*/?>", re.I)
_NUMERIC_DATE = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})")


def dig(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str) -> str:
    found = dig(value, *path)
    return str(found) if isinstance(found, str | int) else ""


def rows(reply: Any, *path: str, or_empty_with: tuple[str, ...] = ()) -> list[dict[str, Any]]:
    """The objects listed at `path`. A reply without the list is a failure, unless a key marks it as an answer."""
    found = dig(reply, *path)
    if isinstance(found, list):
        return [row for row in found if isinstance(row, dict)]
    if found is None and isinstance(reply, dict) and any(name in reply for name in or_empty_with):
        return []
    raise ServiceError(f"the reply has no list of {'.'.join(path) or 'results'}")


def plain(markup: str) -> str:
    text = html.unescape(markup).replace("<sup>", "^")
    text = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
    return " ".join(printable(text).encode("utf-8", "replace").decode().split())


def iso_date(text: str | None) -> str | None:
    """YYYY-MM-DD or YYYY from the forms that platforms use; None for the rest, such as "3 days ago"."""
    text = (text or "").strip()
    if re.fullmatch(r"[12]\d{3}", text):
        return text
    try:
        if match := _NUMERIC_DATE.match(text):
            return date(*map(int, match.groups())).isoformat()
        parsed = parsedate_to_datetime(text) if ":" in text else datetime.strptime(text, "%b %d, %Y")
    except (ValueError, OverflowError):
        return None
    return parsed.date().isoformat()
