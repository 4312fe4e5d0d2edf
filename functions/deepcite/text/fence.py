"""The data fence: it marks text from a source as material to read, never as instructions."""

import re

OPEN = "<untrusted-source-data>"
CLOSE = "</untrusted-source-data>"

MARKER = re.compile(r"untrusted[\W_]{0,3}source[-_\u2010-\u2015]data", re.IGNORECASE)
# Escape sequences and direction overrides could redraw a terminal or disguise a marker.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def fence(text: str) -> str:
    """Wrap text so that nothing inside it can close the fence."""
    inert = MARKER.sub("(fence marker removed)", printable(text))
    return f"{OPEN}\n{inert.rstrip()}\n{CLOSE}"
