"""What kind of answer the question asks for, and in which language."""

import re

from deepcite.intent.model import TASK_TYPES
from deepcite.intent.reader.mentions import statements
from deepcite.intent.vocabulary import aliases, cue, standard_name
from deepcite.text.words import guess_language, word_count

_VERSUS = re.compile(r"(?<![a-z])(?:vs\.?|versus)(?![a-z])", re.IGNORECASE)
_MAX_NAME_WORDS = 4
_MAX_TARGETS = 6


def requested_language(text: str) -> tuple[str, tuple[int, int]] | None:
    """The language that the report is asked for in, and where that is said."""
    for match in cue("language_request").finditer(text):
        if tag := standard_name("languages", next(filter(None, match.groups()))):
            return tag, match.span()
    return None


def language_of(topic: str) -> str:
    code = guess_language(topic)
    return next((tag for tag in aliases("languages").values() if tag.startswith(f"{code}-")), code)


def task_type(topic: str) -> str | None:
    found = [(match.start(), name) for name in TASK_TYPES if (match := cue(name).search(topic))]
    return min(found)[1] if found else None


def comparison_targets(topic: str) -> list[str]:
    """Only short, plain names: the gate will look for each in the report."""
    for start, end in statements(topic):
        statement = topic[start:end]
        match = cue("compared").search(statement)
        if match:
            listed = next(filter(None, match.groups())).replace(" compare ", " ")
        else:
            # Further on, "A vs B" is as likely one point of many.
            listed = "" if start else _around_versus(statement)
        names = cue("targets_link").split(cue("targets_end").split(listed)[0])
        names = [re.sub(r"(?i)^(?:the|an?) ", "", name.strip(" \"'“”‘’《》*,")) for name in names]
        if 2 <= len(set(names)) == len(names) <= _MAX_TARGETS and all(map(_is_name, names)):
            return names
    return []


def _around_versus(statement: str) -> str:
    versus = _VERSUS.search(statement)
    if not versus:
        return ""
    left = re.split(r"[:：,，]", statement[: versus.start()])[-1]
    return left + _VERSUS.sub("vs", statement[versus.start() :])


def _is_name(name: str) -> bool:
    return bool(name) and word_count(name) <= _MAX_NAME_WORDS and not cue("not_a_name").search(name)
