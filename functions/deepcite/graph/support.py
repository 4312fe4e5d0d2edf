"""The sentences that a claim rests on: what the graph quotes, and what a recheck looks for."""

from dataclasses import dataclass
from itertools import groupby

from deepcite.report.evidence import CitedClaim, CitedPassage
from deepcite.text.matching import supporting_sentences
from deepcite.text.sentences import split_sentences


@dataclass(frozen=True)
class Support:
    passage: CitedPassage
    sentences: tuple[str, ...]


def support_of(claim: CitedClaim) -> list[Support]:
    """At least one for each source that the claim cites."""
    text = f"{claim.labels} {claim.text}".strip()
    ordered = sorted(dict.fromkeys(claim.passages), key=lambda passage: passage.source)
    by_source = groupby(ordered, key=lambda passage: passage.source)
    return [support for _, passages in by_source for support in _in_one_source(text, list(passages))]


def _in_one_source(claim: str, passages: list[CitedPassage]) -> list[Support]:
    # Judged together, since the citation of a whole source brings along passages that add nothing.
    wanted = supporting_sentences(claim, "\n\n".join(passage.text for passage in passages))
    found = [Support(passage, tuple(text for text in wanted if text in passage.text)) for passage in passages]
    # When no sentence stands out, as in another language, the claim rests on all that it cites.
    return [support for support in found if support.sentences] or [
        Support(passage, tuple(split_sentences(passage.text))) for passage in passages
    ]
