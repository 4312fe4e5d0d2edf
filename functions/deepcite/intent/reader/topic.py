"""The question without its instructions: what a search engine should be asked."""

import re
from collections.abc import Iterable, Iterator

from deepcite.intent.model import MAX_QUERY_CHARS
from deepcite.intent.reader.mentions import statements
from deepcite.intent.vocabulary import cue
from deepcite.text.words import word_count

Span = tuple[int, int]
_CUT = "\0"
_ENOUGH_WORDS = 6


def topic_of(question: str, text: str, instructions: Iterable[Span]) -> str:
    """`text` is the masked question, and `instructions` are the spans to leave out."""
    if named := cue("named_topic").search(question):
        return next(filter(None, named.groups()))
    characters = list(question)
    for start, end in instructions:
        characters[start:end] = _CUT * len(characters[start:end])
    topic = ""
    for sentence, opens_paragraph in _sentences("".join(characters), text):
        opens_list = topic and cue("list_entry").match(sentence) and not re.search("[:：]", topic)
        overflows = len(topic) + len(sentence) >= MAX_QUERY_CHARS
        if opens_list or (word_count(topic) >= _ENOUGH_WORDS and (opens_paragraph or overflows)):
            break
        topic += sentence if not topic or topic[-1] in "。！？；" else f" {sentence}"
    return _shortened(topic.rstrip(";；:： ") or " ".join(question.split()))


def clause_around(text: str, start: int, end: int) -> Span:
    """Widen a span to its clause."""
    opening, closing = next(((a, b) for a, b in statements(text) if a <= start < b), (start, end))
    breaks = list(cue("clause_break").finditer(text, opening, closing))
    left = max((found.end() for found in breaks if found.end() <= start), default=opening)
    return left, min((found.start() for found in breaks if found.start() >= end), default=max(closing, end))


def _sentences(question: str, text: str) -> Iterator[tuple[str, bool]]:
    previous_end = 0
    first = True
    for start, end in statements(text):
        is_remnant = _CUT in question[start:end] and word_count(question[start:end].replace(_CUT, " ")) <= _ENOUGH_WORDS
        if is_remnant and not first:
            continue
        sentence = _without_lead_in(_without_cuts(question[start:end]))
        sentence = cue("report_request").sub("", sentence)
        if not first and cue("about_the_answer").search(sentence):
            continue
        if _says_something(sentence):
            yield sentence, "\n\n" in text[previous_end:start]
            previous_end, first = end, False


def _says_something(sentence: str) -> bool:
    return any(map(str.isalpha, cue("filler_word").sub("", sentence)))


def _without_cuts(sentence: str) -> str:
    if _CUT in sentence:
        sentence = re.sub(rf"[(（\[<]\s*{_CUT}+\s*[)）\]>]", _CUT, sentence)
        pieces = [cue("loose_end").sub("", piece).lstrip(" ,，;；:：、—") for piece in re.split(f"{_CUT}+", sentence)]
        sentence = " ".join(piece for piece in pieces if re.search(r"\w", piece))
    return " ".join(sentence.replace("**", "").split())


def _without_lead_in(sentence: str) -> str:
    while (lead_in := cue("lead_in").match(sentence)) and lead_in.end() < len(sentence):
        sentence = sentence[lead_in.end() :].lstrip(" ，,：:")
    return sentence


def _shortened(topic: str) -> str:
    if len(topic) <= MAX_QUERY_CHARS:
        return topic
    cut = topic[:MAX_QUERY_CHARS]
    return cut.rpartition(" ")[0] if " " in cut[-30:] else cut
