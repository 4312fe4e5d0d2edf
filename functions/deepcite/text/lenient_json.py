"""JSON as models and people write it: in a code fence, after a sentence, with comments or trailing commas."""

import json
import re
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_OBJECT_START = re.compile(r'\{\s*["}/]')


def parse(text: str) -> Any:
    """Raise ValueError, with the line and column, for anything cut short or ambiguous."""
    try:
        return _parse(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _parse(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError:
        start = _OBJECT_START.search(text)
        if not start or text.lstrip().startswith("["):
            raise
    # Blanking instead of deleting keeps the line numbers in error messages true.
    body = "\n" * text.count("\n", 0, start.start()) + text[start.start() :]
    for pattern in (_COMMENT, _TRAILING_COMMA):
        body = pattern.sub(lambda match: match[1] or "\n" * match[0].count("\n"), body)
    value, end = json.JSONDecoder(strict=False).raw_decode(body, len(body) - len(body.lstrip()))
    if re.search(r'\{\s*"|"\s*:', body[end:]):
        raise ValueError("more JSON follows the first object")
    return value
