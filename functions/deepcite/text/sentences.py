"""Cut text into sentences, in scripts with spaces and without."""

import re

from deepcite.text.wordlists import word_set

_CLOSERS = r"""["'”’»)\]*_」』）]{0,4}"""
_END = re.compile(
    r"(?=[`.!?…।؟。！？\n|#])(?:(?P<code>`[^`\n]{1,200}`)"
    rf"|(?P<stop>[.!?…।؟]){_CLOSERS}(?:\[\^?\d{{1,3}}\]){{0,6}}(?=\s)"
    rf"|[。！？]{{1,4}}{_CLOSERS}"
    # A line break ends a sentence only between blocks: plain text is often wrapped.
    r"|\n(?=[ \t]{0,12}(?:\r?\n|[-*+•>] |[|#]|\d{1,3}[.)] ))|\|[ \t\r]{0,4}\n|^#{1,6} [^\n]{0,300}\n)",
    re.MULTILINE,
)
_LAST_WORD = re.compile(r"[\w.]*")
_NEXT_WORD = re.compile(r"\s{1,40}(\w{0,20})")


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence, list item, heading or table row starts and ends, without the space around it."""
    ends = [match.end() for match in _END.finditer(text) if _ends_sentence(text, match)]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
    return spans


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    if match["code"]:
        return False
    if not match["stop"]:
        return True
    following = _NEXT_WORD.match(text, match.end())
    after = following[1] if following else ""
    if after[:1].islower() and after.islower():
        return False
    return match["stop"] != "." or not _is_abbreviation(text[max(0, match.start() - 16) : match.start()], after)


def _is_abbreviation(before: str, after: str) -> bool:
    backwards = _LAST_WORD.match(before[::-1])
    written = backwards[0][::-1] if backwards else ""
    word = written.lower()
    if word.isdigit():
        starts_line = before.rpartition("\n")[2].strip() == word and len(word) < 3
        return starts_line or after.lower() in word_set("abbreviations", "after-day")
    if written == "ms":
        return False
    is_initial = len(word) == 1 and written.isupper() and not before[:-1].rstrip()[-1:].isdigit() and "°" not in before
    if is_initial or word in word_set("abbreviations", "always", "before-noun"):
        return True
    return after[:1].isdigit() and word in word_set("abbreviations", "before-number")
