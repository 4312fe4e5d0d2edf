"""Ordering passages, from the BM25 score that each term of the query gives each of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

# A passage's key is its source's place in the index times this, plus its position in the source.
PER_SOURCE = 1 << 24
Scores = dict[int, float]

COVERAGE_WEIGHT = 0.5  # For having a term at all, however long the passage is.
PAIR_WEIGHT = 0.2  # For having two words side by side, as the query does.
NEIGHBOUR_WEIGHT = 0.1
SOURCE_WEIGHT = 2.0
OPENING_WEIGHT = 0.5  # Texts tend to state their main facts first.
_K1, _B = 1.2, 0.75  # BM25's usual constants.


def ranked(terms: Sequence[Scores], pairs: Sequence[Scores], lengths: Mapping[int, int]) -> list[int]:
    """The keys, best first. `lengths` has each source's number of passages.

    A passage often leaves out its subject, which the rest of its source names, so both are scored.
    """
    own = _passage_scores(terms, pairs, sum(lengths.values()))
    of_source = _source_scores(terms, lengths)

    def total(key: int) -> float:
        source, position = divmod(key, PER_SOURCE)
        beside = max(own.get(key - 1, 0), own.get(key + 1, 0))
        opening = 1 + OPENING_WEIGHT / (1 + position)
        return own[key] * opening + NEIGHBOUR_WEIGHT * beside + SOURCE_WEIGHT * of_source[source]

    return sorted(sorted(own), key=total, reverse=True)


def _passage_scores(terms: Sequence[Scores], pairs: Sequence[Scores], passage_count: int) -> Scores:
    own: Scores = defaultdict(float)
    for scores in filter(None, terms):
        bonus = COVERAGE_WEIGHT * math.log(1 + passage_count / len(scores))
        for key, score in scores.items():
            own[key] += score + bonus
    for scores in pairs:
        for key, score in scores.items():
            own[key] += PAIR_WEIGHT * score
    return own


def _source_scores(terms: Sequence[Scores], lengths: Mapping[int, int]) -> Scores:
    """BM25 over whole sources, counting the passages that have a term."""
    totals: Scores = defaultdict(float)
    mean_length = sum(lengths.values()) / (len(lengths) or 1)
    for scores in terms:
        counts = Counter(key // PER_SOURCE for key in scores)
        rarity = math.log(1 + (len(lengths) - len(counts) + 0.5) / (len(counts) + 0.5))
        for source, count in counts.items():
            totals[source] += rarity * count * (_K1 + 1) / (count + _K1 * (1 - _B + _B * lengths[source] / mean_length))
    return totals
