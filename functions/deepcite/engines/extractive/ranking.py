"""The extracts that bear on an item, best first."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from deepcite.engines.extractive.asked import Asked, alike, credit, is_framing
from deepcite.engines.extractive.extracts import Extract, extracts_of, last_term
from deepcite.engines.wording import cue
from deepcite.errors import DeepciteError
from deepcite.runs.directory import Run
from deepcite.sources.index import find
from deepcite.sources.model import Passage, Source
from deepcite.sources.notes import read_passages
from deepcite.text.words import content_words, word_count

PASSAGES = 80
# What a word of the question is worth when it is not in the extract, but in its surroundings.
IN_HEADING, IN_TITLE, IN_PASSAGE = 0.7, 0.6, 0.4
ENOUGH, ENOUGH_OF_MANY, MANY_WORDS = 0.52, 0.4, 7
_TERM_REACH = 3  # passages


@dataclass(frozen=True)
class Ranked:
    extract: Extract
    score: float
    answers: bool  # else it merely touches on the item


@dataclass(frozen=True)
class _Place:
    passage: Passage
    title: str
    headings: str  # with the term that was last defined
    standing: float  # from the passage's rank, and the kind of page


class Ranker:
    def __init__(self, run: Run, sources: Mapping[str, Source]) -> None:
        self._run, self._sources = run, sources
        self._passages: dict[str, list[Passage]] = {}

    def rank(self, asked: Asked, queries: Sequence[str], source: str | None = None) -> list[Ranked]:
        ranks: dict[Passage, int] = {}
        synonyms = " ".join(other for word in asked.weights for other in alike(word))
        for query in dict.fromkeys([*queries, f"{queries[0]} {synonyms}".strip()]):
            for rank, passage in enumerate(find(self._run, query, 5 if source else PASSAGES, source=source)):
                if passage.source in self._sources:
                    ranks[passage] = min(rank, ranks.get(passage, rank))
        places = [self._place(asked, passage, rank) for passage, rank in ranks.items()]
        ranked = [each for place in places for each in _ranked_in(asked, place)]
        return sorted(ranked, key=lambda each: -each.score)

    def _place(self, asked: Asked, passage: Passage, rank: int) -> _Place:
        title = self._sources[passage.source].title or ""
        standing = 0.2 * 8 / (8 + rank)
        if any(cue("page", "listing").search(name) for name in (title, passage.heading)):
            standing -= 0.5
        if cue("page", "changes").search(f"{title} {passage.heading}"):
            standing -= 0 if cue("page", "asks_of_changes").search(asked.text) else 0.35
        if cue("sentence", "markup").search(passage.text.replace(">>>", "").replace("---", "")):
            standing -= 0.12
        return _Place(passage, title, f"{passage.heading}\n{self._earlier_term(passage)}", standing)

    def _earlier_term(self, passage: Passage) -> str:
        if passage.source not in self._passages:
            self._passages[passage.source] = read_passages(self._run, self._sources[passage.source]) or []
        index = int(passage.id.partition(":")[2]) - 1
        before = self._passages[passage.source][max(index - _TERM_REACH, 0) : index]
        terms = [term for each in before if each.heading == passage.heading and (term := last_term(each))]
        return terms[-1] if terms and not last_term(passage) else ""


def _ranked_in(asked: Asked, place: _Place) -> Iterator[Ranked]:
    def around(word: str) -> float:
        texts = ((IN_HEADING, place.headings), (IN_TITLE, place.title), (IN_PASSAGE, place.passage.text))
        return max(worth * credit(word, text) for worth, text in texts)

    try:
        extracts = list(extracts_of(place.passage))
    except DeepciteError:  # nested too deeply to be prose
        return
    for extract in extracts:
        said = f"{extract.term} {extract.body}"
        own = {word: credit(word, said) for word in (*asked.weights, *asked.subject)}
        if not any(own[word] or around(word) >= IN_TITLE for word in asked.weights):
            continue
        held = {word: max(own[word], around(word)) for word in own}
        score = _share(asked.weights, held) + 0.4 * _share(asked.subject, held) + place.standing
        score += _fit(asked, extract) - _flaws(extract)
        yield Ranked(extract, score, _answers(asked, own, held))


def _share(weights: Mapping[str, float], held: Mapping[str, float]) -> float:
    return sum(weight * held[word] for word, weight in weights.items())


def _answers(asked: Asked, own: Mapping[str, float], held: Mapping[str, float]) -> bool:
    """Most of what the item asks about must be there: a word or two in common is no answer."""
    telling = [word for word in asked.weights if not is_framing(word)] or list(asked.weights)
    found = sum(held[word] > 0 for word in telling)
    enough = ENOUGH_OF_MANY if len(telling) >= MANY_WORDS else ENOUGH
    is_covered = _share(asked.weights, held) >= enough and (found * 2 > len(telling) or found >= 4)
    return is_covered and any(own[word] for word in telling) and not asked.unknown


def _fit(asked: Asked, extract: Extract) -> float:
    """For putting the words as the question does, and for being the kind of answer that it wants."""
    words = content_words(f"{extract.term} {extract.body}")
    fit = 0.2 * len(asked.pairs & set(pairwise(words))) / max(len(asked.pairs), 1)
    # A sentence is about what it begins with.
    fit += 0.12 * sum(asked.weights.get(word, 0) for word in set(words[:4]))
    for kind in asked.wants:
        gives = bool(cue("gives", kind).search(extract.body))
        if kind == "definition":
            fit += 0.2 * _defines(asked, extract) + 0.05 * extract.opens_block
        else:
            fit += (0.25 if kind in ("amount", "time") else 0.12) * gives
    return fit


def _defines(asked: Asked, extract: Extract) -> float:
    """How much of the item stands before "is a", or is the term of a definition list."""
    verb = cue("gives", "definition").search(extract.body)
    subject = extract.term.partition("(")[0] if extract.term and extract.opens_block else ""
    subject = subject or (extract.body[: verb.start()] if verb else "")
    words = set(content_words(subject))
    return sum(asked.weights.get(word, 0) for word in words) * (len(words) <= len(asked.weights) + 2)


def _flaws(extract: Extract) -> float:
    body, words = extract.body, word_count(extract.body)
    prose = re.sub(r"`[^`]*`", "", body)
    flaws = (
        (0.35, not extract.is_whole),
        (0.2, extract.dangles),
        (0.1, body[0].islower() and not extract.term),
        (0.3, body.endswith(("?", "？"))),
        (0.2, bool(cue("sentence", "points").search(body))),
        (0.15, bool(cue("sentence", "change").search(body))),
        (0.4, bool(cue("sentence", "markup").search(body))),
        (0.2, not extract.is_row and sum(map(str.isalpha, prose)) < 0.35 * len(body)),
        (0.12, words < 7 and not (extract.term or extract.is_row)),
        (0.05, extract.sentences > 1),
    )
    return sum(cost for cost, holds in flaws if holds) + 0.003 * max(words - 25, 0)
