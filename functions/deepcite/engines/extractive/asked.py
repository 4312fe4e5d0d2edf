"""An item as weighted words, and how much of them a text has."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import islice, pairwise

from deepcite.engines.wording import cue, table
from deepcite.text.words import content_words, fold, is_unspaced, stem, token_words, tokens

FRAMING_WEIGHT = 0.25
RELATED_CREDIT = 0.75  # for "rider" where the question has "ride"
ALIKE_CREDIT = 0.7
ALIAS_CREDIT = 0.9
BULK_CHARS = 200_000
_CHARS_PER_PASSAGE = 500
_MAX_USES = 50
_LETTERED = re.compile(r"(?<![\w'’-])[a-z]-[a-z]{3,}")
IDENTIFIER = re.compile(r"\b[^\W_]+(?:_+[^\W_]+)+", re.ASCII)
_ACRONYM = re.compile(r"\b[A-Z]{2,5}\b", re.ASCII)
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]+[a-z][A-Za-z]+")


class Corpus:
    """All the stored text, to tell a word that picks out a few passages from one that is everywhere."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = "\n".join(text.lower() for text in texts)
        if not self._text.isascii():
            self._text = "\n".join(map(fold, self._text.split("\n")))
        self.is_bulky = len(self._text) > BULK_CHARS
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

    def repeats(self, phrase: str) -> bool:
        return self._text.count(fold(phrase)) > 1

    def expansion(self, acronym: str) -> str:
        """The words that some source gives it, as in "global interpreter lock (GIL)"."""
        spelled_out = re.compile("[ -]".join(rf"{letter}\w+" for letter in acronym) + r"\W{0,3}$")
        for use in islice(re.finditer(rf"\({acronym}\)", self._text), _MAX_USES):
            if found := spelled_out.search(self._text, max(use.start() - 20 * len(acronym), 0), use.start()):
                return " ".join(tokens(found[0]))
        return ""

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
    aliases: Mapping[str, str]  # how the sources also write a word: "rollback" for "roll" in "roll back"
    named: frozenset[str]  # the words of its names, as "Harbour line"
    in_bulk: bool  # the sources are a library, not a few notes
    own: frozenset[str] = frozenset()  # if the subject is borrowed, the words that are not

    def credit(self, word: str, text: str) -> float:
        has_alias = word in self.aliases and words_of(self.aliases[word]) <= words_of(text)
        return max(credit(word, text), ALIAS_CREDIT * has_alias)

    def share(self, text: str) -> float:
        return sum(weight * self.credit(word, text) for word, weight in self.weights.items())

    @cached_property
    def telling(self) -> list[str]:
        """The words that say what the item is about."""
        telling = [word for word in self.weights if not is_framing(word)] or list(self.weights)
        return [word for word in telling if word in self.own] or telling

    @cached_property
    def lettered(self) -> list[str]:
        """Terms such as "f-string" and "B-tree", whose words alone lose the letter."""
        return [term.removesuffix("s") for term in _LETTERED.findall(self.text.lower())]

    @cached_property
    def identifiers(self) -> frozenset[str]:
        return frozenset(IDENTIFIER.findall(self.text.lower()))

    @cached_property
    def phrases(self) -> frozenset[tuple[str, str]]:
        return frozenset(pair for pair in pairwise(tokens(self.text)) if any(map(token_words, pair)))

    @cached_property
    def spelled(self) -> str:
        """The item in all its wordings."""
        return " ".join([self.text, reworded(self.text), *self.aliases.values()]).lower()

    @property
    def all_words(self) -> list[str]:
        return [*self.weights, *self.subject]


def read_asked(text: str, question: str, corpus: Corpus) -> Asked:
    words = _known_words(text, corpus)
    weights = {word: _weight(word, corpus) for word in words}
    subject = {word: _weight(word, corpus) for word in _known_words(question, corpus) if word not in weights}
    total = sum(weights.values()) or 1
    return Asked(
        text,
        {word: weight / total for word, weight in weights.items()},
        {word: weight / max(total, sum(subject.values())) for word, weight in subject.items()},
        frozenset(pair for pair in word_pairs(text) | word_pairs(reworded(text)) if not is_framing(pair[0])),
        tuple(kind for kind in table("cues")["wants"] if cue("wants", kind).search(text)),
        tuple(name for name in _names(text) if not any(map(corpus.count, content_words(name)))),
        dict(_aliases(text, corpus)),
        frozenset(_named_words(text, corpus)),
        corpus.is_bulky,
    )


def with_subject(asked: Asked, earlier: Asked, own_share: float) -> Asked:
    """For an item that leaves its subject to an earlier one, as "how do I enable it?" does."""
    weights = {word: (1 - own_share) * weight for word, weight in earlier.weights.items()}
    weights |= {word: own_share * weight + weights.get(word, 0) for word, weight in asked.weights.items()}
    text, unknown = f"{asked.text} {earlier.text}", asked.unknown + earlier.unknown
    aliases, own = {**earlier.aliases, **asked.aliases}, frozenset(asked.weights)
    return replace(asked, text=text, weights=weights, subject={}, unknown=unknown, aliases=aliases, own=own)


def reworded(text: str) -> str:
    """With everyday phrases put as a text would put them: "turn on" is "enable"."""
    for wording in table("cues")["reworded"]:
        text = cue("reworded", wording).sub(f" {wording} ", text)
    return text


def question_words(text: str) -> list[str]:
    return content_words(cue("question", "particles").sub(" ", reworded(text)))


def _known_words(text: str, corpus: Corpus) -> list[str]:
    """Without the character pairs that merely straddle two words, which are seldom found anywhere."""
    words, folded = question_words(text), fold(text)
    known = [word for word in words if not is_unspaced(word[0]) or corpus.count(word) or alike(word)]
    for word in words:
        if word not in known and not any(_overlap(word, other, folded) for other in known):
            known.append(word)
    return [word for word in words if word in known]


def _overlap(one: str, other: str, text: str) -> bool:
    return any(left[-1] == right[0] and left + right[1:] in text for left, right in ((one, other), (other, one)))


def _aliases(text: str, corpus: Corpus) -> Iterator[tuple[str, str]]:
    spelled = [token for token in tokens(text) if token.isascii()]
    for one, other in pairwise(spelled):
        if len(one) > 2 and len(other) > 1 and token_words(one) and corpus.count(stem(one + other)):
            yield from ((word, one + other) for word in content_words(f"{one} {other}"))
    for acronym in _ACRONYM.findall(text):
        if expansion := corpus.expansion(acronym.lower()):
            yield stem(acronym.lower()), expansion


def word_pairs(text: str) -> frozenset[tuple[str, str]]:
    """Neighbouring words. A negation counts as one here: "without locking" is not "locking"."""
    negations = table("cues")["words"]["negations"].split()
    return frozenset(pairwise(word for t in tokens(text) for word in (("not",) if t in negations else token_words(t))))


def _weight(word: str, corpus: Corpus) -> float:
    weight = corpus.weight(word)
    if word in _framing():
        return FRAMING_WEIGHT * min(weight, corpus.weight("the") + 2)
    return weight


def _names(text: str) -> list[str]:
    names = [name for name in _NAME.findall(text) if content_words(name)]
    is_title_case = not any(word.islower() and content_words(word) for word in text.split())
    return [] if is_title_case else names


def _named_words(text: str, corpus: Corpus) -> Iterator[str]:
    """A name takes in the next word, if the sources keep the two together."""
    for name in _names(text):
        longer = re.search(rf"{name} \w+", text)
        yield from content_words(longer[0] if longer and corpus.repeats(longer[0]) else name)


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
        return max(word in text, ALIKE_CREDIT * any(other in text for other in alike(word)))
    if any(_related(word, other) for other in found if other[:3] == word[:3]):
        return RELATED_CREDIT
    return ALIKE_CREDIT * any(stem(other) in found for other in alike(word))
