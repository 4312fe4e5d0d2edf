"""Figures in text that cites nothing."""

from collections.abc import Sequence

from deepcite.text.figures.compare import givers
from deepcite.text.figures.model import Figure
from deepcite.text.figures.scan import find_figures
from deepcite.text.matching.claim import Claim
from deepcite.text.matching.evidence import words_of
from deepcite.text.matching.vocabulary import common_words
from deepcite.text.wordlists import word_set


def figures_needing_citation(text: str, question: str = "") -> list[Figure]:
    """The figures that assert something: not those in code, labels or names, small counts in words, or the asker's."""
    claim, asked = Claim(text, question), find_figures(question)
    return [figure for figure in claim.figures if _asserts(figure, claim.prose) and not givers(figure, asked)]


def figures_absent(text: str, others: Sequence[str]) -> list[Figure]:
    """The figures of `text` that would need a citation and that none of `others` gives."""
    absent = figures_needing_citation(text)
    for other in others:
        if not absent:
            break
        stated = find_figures(other)
        absent = [figure for figure in absent if not givers(figure, stated)]
    return absent


def _asserts(figure: Figure, prose: str) -> bool:
    if figure.strength != "firm" or figure.kind in ("version", "ordinal"):
        return False
    if figure.kind != "amount" or not figure.is_bare or figure.is_year:
        return True
    return figure.before.lower() not in word_set("numbers", "labels") and not _ends_a_name(figure, prose)


def _ends_a_name(figure: Figure, prose: str) -> bool:
    """As in "Python 3.11" and "RFC 9110", but not in "Only 37 failed" or "Ridership 4,200"."""
    word = figure.before
    if word == word.lower() or figure.hedge or "," in figure.digits or figure.is_spelled:
        return False
    if not word.istitle():
        return True
    opens_sentence = prose[: figure.start].rstrip().removesuffix(word).rstrip()[-1:] in ("", ".", "!", "?", ":")
    is_ordinary = words_of(word) <= common_words()
    return not is_ordinary and ("." in figure.digits or not (opens_sentence and figure.noun.endswith("s")))
