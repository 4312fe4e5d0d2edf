"""Decide, without a model, whether cited passages give what a claim says.

A claim is plain text. Code keeps its `backticks`, and a derived figure is followed by its formula.
"""

from deepcite.text.figures.model import Figure
from deepcite.text.matching.checks import match_claim
from deepcite.text.matching.model import Excerpt, Mismatch
from deepcite.text.matching.own_figures import has_own_figures, match_what_if
from deepcite.text.matching.picker import PassagePicker
from deepcite.text.matching.quotes import quotations, quotations_needing_citation
from deepcite.text.matching.support import matched_spans, supporting_sentences
from deepcite.text.matching.uncited import figures_absent, figures_needing_citation

__all__ = [
    "Excerpt",
    "Figure",
    "Mismatch",
    "PassagePicker",
    "figures_absent",
    "figures_needing_citation",
    "has_own_figures",
    "match_claim",
    "match_what_if",
    "matched_spans",
    "quotations",
    "quotations_needing_citation",
    "supporting_sentences",
]
