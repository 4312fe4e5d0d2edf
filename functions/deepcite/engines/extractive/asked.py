"""An item as weighted words, and how much of them a text has."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import pairwise

from deepcite.engines.wording import cue, table
from deepcite.text.words import content_words, fold, is_unspaced, stem, token_words, tokens

FRAMING_WEIGHT = 0.25
RELATED_CREDIT = 0.75  # for "rider" where the question has "ride"
ALIKE_CREDIT = 0.7
_CHARS_PER_PASSAGE = 500
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]+[a-z][A-Za-z]+")


class Corpus:
    """All the stored text, to tell a word that picks out a few passages from one that is everywhere."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = "\n".join(text.lower() for text in texts)
        if not self._text.isascii():
            self._text = "\n".join(map(fold, self._text.split("\n")))
        self._counts: dict[str, int] = {}

    def count(self, word: str) -> int:
        if word not in self._counts:
            self._counts[word] = self._text.count(word) if is_unspaced(word[0]) else self._forms(word)
        return self._counts[word]

    def _forms(self, word: str) -> int:
        start = re.escape(word.removesuffix("i") or word)
        # With the boundary after the letters, the search can skip ahead to them.
        found = re.findall(rf"{start}(?<![a-z0-9]{start})[a-z0-9]*", self._text)
        return sum(stem(form) == word or _related(word, stem(form)) for form in found)

    def weight(self, word: str) -> float:
        """In a small corpus counts say little, so the weights stay close together."""
        return math.log(1 + (len(self._text) / _CHARS_PER_PASSAGE + 20) / (self.count(word) + 10))


@dataclass(frozen=True)
class Asked:
    text: str
    weights: Mapping[str, float]  # of the item's own words; they sum to 1
    subject: Mapping[str, float]  # the rest of the question's words, on the same scale
    pairs: frozenset[tuple[str, str]]
    wants: tuple[str, ...]  # kinds of answer
    unknown: tuple[str, ...]  # names that no source has
    own: frozenset[str] = frozenset()  # if the subject is borrowed, the words that are not

    @property
    def all_words(self) -> list[str]:
        return [*self.weights, *self.subject]


def read_asked(text: str, question: str, corpus: Corpus) -> Asked:
    words = question_words(text)
    weights = {word: _weight(word, corpus) for word in words}
    subject = {word: _weight(word, corpus) for word in question_words(question) if word not in weights}
    total = sum(weights.values()) or 1
    return Asked(
        text,
        {word: weight / total for word, weight in weights.items()},
        {word: weight / max(total, sum(subject.values())) for word, weight in subject.items()},
        word_pairs(text),
        tuple(kind for kind in table("cues")["wants"] if cue("wants", kind).search(text)),
        tuple(name for name in _names(text) if not any(map(corpus.count, content_words(name)))),
    )


def with_subject(asked: Asked, earlier: Asked, own_share: float) -> Asked:
    """For an item that leaves its subject to an earlier one, as "how do I enable it?" does."""
    weights = {word: (1 - own_share) * weight for word, weight in earlier.weights.items()}
    weights |= {word: own_share * weight + weights.get(word, 0) for word, weight in asked.weights.items()}
    text, unknown = f"{asked.text} {earlier.text}", asked.unknown + earlier.unknown
    return replace(asked, text=text, weights=weights, subject={}, unknown=unknown, own=frozenset(asked.weights))


def question_words(text: str) -> list[str]:
    return content_words(cue("question", "particles").sub(" ", text))


def word_pairs(text: str) -> frozenset[tuple[str, str]]:
    """Neighbouring words. A negation counts as one here: "without locking" is not "locking"."""
    negations = table("cues")["words"]["negations"].split()
    return frozenset(pairwise(word for t in tokens(text) for word in (("not",) if t in negations else token_words(t))))


def _weight(word: str, corpus: Corpus) -> float:
    weight = corpus.weight(word)
    if word in _framing():
        return FRAMING_WEIGHT * min(weight, corpus.weight("the") + 2)
    # Half of the character pairs of a question straddle two words, and those are seldom found anywhere.
    return weight * (0.5 if is_unspaced(word[0]) and not corpus.count(word) else 1)


def _names(text: str) -> list[str]:
    names = [name for name in _NAME.findall(text) if content_words(name)]
    is_title_case = not any(word.islower() and content_words(word) for word in text.split())
    return [] if is_title_case else names


@cache
def _framing() -> frozenset[str]:
    return frozenset(content_words(table("cues")["words"]["framing"]))


def is_framing(word: str) -> bool:
    return word in _framing()


@cache
def alike(word: str) -> list[str]:
    """The words, as they are spelled, that can stand for this stem."""
    lines = [line for line in table("cues")["words"]["alike"] if word in content_words(line)]
    return [other for line in lines for other in line.split() if content_words(other) not in ([], [word])]


def _related(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if not (long.isalpha() and long.startswith(short)):
        return False
    return long[len(short) :] in ("er", "ership") if len(short) < 5 else len(long) - len(short) <= 4


@lru_cache(maxsize=20_000)
def words_of(text: str) -> frozenset[str]:
    return frozenset(content_words(text))


@lru_cache(maxsize=100_000)
def credit(word: str, text: str) -> float:
    """How far the text has this word, from 0 to 1."""
    found = words_of(text)
    if word in found:
        return 1
    if is_unspaced(word[0]):
        return float(word in text)
    if any(_related(word, other) for other in found if other[:3] == word[:3]):
        return RELATED_CREDIT
    return ALIKE_CREDIT * any(stem(other) in found for other in alike(word))
