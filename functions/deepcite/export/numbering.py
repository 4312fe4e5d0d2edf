"""Passage ids as the page has them: passage 007:12 of the third source cited is 3.12."""

import re
from collections.abc import Mapping

_IN_BRACKETS = re.compile(r"(?<=[\[~, ])(\d{3,6})(?::(\d+))?(?=(?:[ ,~:\d]{0,60})\])")
# What a message quotes is stepped over: "2:30" may be a time.
_PASSAGE_ID = re.compile(r'"[^"]*"|“[^”]*”|(?<![\w:.\[])(\^?[\w-]+):(\d+)(?!\w|:\d)')


def in_citations(text: str, numbers: Mapping[str, str]) -> str:
    """For the words of a draft. `numbers` has the label of each cited source."""
    return _IN_BRACKETS.sub(lambda id: _label(id, numbers) if id[1] in numbers else id[0], text)


def in_message(text: str, numbers: Mapping[str, str]) -> str:
    """For a check's message, which names passages without brackets."""
    return _PASSAGE_ID.sub(lambda id: f"[{_label(id, numbers)}]" if id[1] in numbers else id[0], text)


def _label(id: re.Match[str], numbers: Mapping[str, str]) -> str:
    return f"{numbers[id[1]]}.{id[2]}" if id[2] else numbers[id[1]]
