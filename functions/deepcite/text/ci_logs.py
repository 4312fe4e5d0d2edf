"""CI runners obey commands that they find in a job's output. Text from reports and sources must never form one."""

import re

from deepcite.text.fence import printable

# GitHub reads `::name::` at the start of a line and `##[name]` anywhere; Azure and TeamCity have `##vso[` and the like.
_AT_LINE_START = re.compile(r"^(\s*:)(?=:)", re.MULTILINE)
_ANYWHERE = re.compile(r"#(?=#\w{0,12}\[)")


def inert(text: str) -> str:
    """The text with a space inside anything that a runner would take for a command."""
    lines = "\n".join(printable(text).splitlines())
    return _ANYWHERE.sub("# ", _AT_LINE_START.sub(r"\1 ", lines))


def inert_json(text: str) -> str:
    """The same JSON value. No line of JSON starts with a colon, and a hash sign occurs only in its strings."""
    return _ANYWHERE.sub(r"\\u0023", text)
