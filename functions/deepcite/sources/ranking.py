"""Ordering passages, from the BM25 score that each term of the query gives each of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

# A passage's key is its source's place in the index times this, plus its position in the source.
PER_SOURCE = 1 << 24
Scores = dict[int, float]

COVERAGE_WEIGHT = 1.0  # For having a term at all, however often and however long the passage is.
FIGURE_WEIGHT = 2.0  # A figure is the same in any wording, so having it says more.
PAIR_WEIGHT = 0.3  # For having two words side by side, as the query does.
NEIGHBOUR_WEIGHT = 0.1
SOURCE_WEIGHT = 7.0
OPENING_WEIGHT = 1.5  # Texts tend to state their main facts first.
OPENING_PASSAGES = 3  # After so many, half of that weight is left.
SENTENCE_TERMS = 12  # A query of so many terms gives the source and the opening half their weights.
_K1, _B = 1.2, 0.75  # BM25's usual constants.


def ranked(terms: Mapping[str, Scores], pairs: Sequence[Scores], lengths: Mapping[int, int]) -> list[int]:
    """The keys, best first. `lengths` has each source's number of passages.

    A few keywords fit in one passage, wherever it stands. A sentence seldom does, as a passage leaves out the subject
    that the rest of its source names. So the longer the query, the more the source and the place in it count.
    """
    own = _passage_scores(terms, pairs, sum(lengths.values()))
    of_source = _source_scores(terms.values(), lengths)
    breadth = len(terms) / (len(terms) + SENTENCE_TERMS)

    def total(key: int) -> float:
        source, position = divmod(key, PER_SOURCE)
        beside = max(own.get(key - 1, 0), own.get(key + 1, 0))
        opening = 1 + breadth * OPENING_WEIGHT / (1 + position / OPENING_PASSAGES)
        return (own[key] + NEIGHBOUR_WEIGHT * beside) * opening + breadth * SOURCE_WEIGHT * of_source[source]

    return sorted(sorted(own), key=total, reverse=True)


def _passage_scores(terms: Mapping[str, Scores], pairs: Sequence[Scores], passage_count: int) -> Scores:
    own: Scores = defaultdict(float)
    for term, scores in terms.items():
        rarity = math.log(1 + passage_count / (len(scores) or 1))
        bonus = COVERAGE_WEIGHT * rarity * (FIGURE_WEIGHT if term.strip('"').isdecimal() else 1)
        for key, score in scores.items():
            own[key] += score + bonus
    for scores in pairs:
        for key, score in scores.items():
            own[key] += PAIR_WEIGHT * score
    return own


def _source_scores(terms: Iterable[Scores], lengths: Mapping[int, int]) -> Scores:
    """BM25 over whole sources, counting the passages that have a term."""
    totals: Scores = defaultdict(float)
    mean_length = sum(lengths.values()) / (len(lengths) or 1)
    for scores in terms:
        counts = Counter(key // PER_SOURCE for key in scores)
        rarity = math.log(1 + (len(lengths) - len(counts) + 0.5) / (len(counts) + 0.5))
        for source, count in counts.items():
            totals[source] += rarity * count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * lengths[source] / mean_length))
    return totals
