"""Ordering passages, from the BM25 score that each term of the query gives each of them."""

import math
from collections import defaultdict
from collections.abc import Sequence

# A passage's key is its source's place in the index times this, plus its number.
PER_SOURCE = 1 << 24
Scores = dict[int, float]

PAIR_WEIGHT = 0.2
COVERAGE_WEIGHT = 0.5
SOURCE_WEIGHT = 1.0
NEIGHBOUR_WEIGHT = 0.1


def ranked(terms: Sequence[Scores], pairs: Sequence[Scores], passage_count: int) -> list[int]:
    """A passage ranks by its own words, by how much of the query its source covers, and by its neighbours."""
    own: Scores = defaultdict(float)
    covered: dict[int, Scores] = defaultdict(dict)
    for number, scores in enumerate(terms):
        rarity = math.log(1 + passage_count / (len(scores) or 1))
        for key, score in scores.items():
            own[key] += score + COVERAGE_WEIGHT * rarity
            best = covered[key // PER_SOURCE]
            best[number] = max(best.get(number, 0), score)
    for scores in pairs:
        for key, score in scores.items():
            own[key] += PAIR_WEIGHT * score
    of_source = {source: sum(best.values()) for source, best in covered.items()}

    def total(key: int) -> float:
        beside = max(own.get(key - 1, 0), own.get(key + 1, 0))
        return own[key] + NEIGHBOUR_WEIGHT * beside + SOURCE_WEIGHT * of_source.get(key // PER_SOURCE, 0)

    return sorted(own, key=lambda key: (-total(key), key))
