"""Text from users and the web, made inert for Markdown."""

import re
from urllib.parse import quote

from deepcite.text.fence import MARKER, printable

_SPECIAL = re.compile(r"[\\`*\[\]<>|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_UNSAFE_IN_URL = re.compile(r"[\s<>|\\`\"\[\]]")


def escape(text: str) -> str:
    """One line that reads as written."""
    return _SPECIAL.sub(r"\\\g<0>", " ".join(MARKER.sub("…", printable(text)).split()))


def shorten(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def link(title: str | None, url: str) -> str:
    """A link if the address is a web address; else the title and the address as text."""
    if not url.lower().startswith(("http://", "https://")):
        return f"{escape(title)} ({escape(url)})" if title and title != url else escape(url)
    target = _UNSAFE_IN_URL.sub(lambda match: quote(match[0]), printable(url))
    if not title:
        return f"<{target}>"
    return f"[{escape(title)}](<{target}>)" if "(" in target or ")" in target else f"[{escape(title)}]({target})"
