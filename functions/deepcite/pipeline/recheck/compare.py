"""The verdict on one cited passage, given what its source says today."""

from deepcite.graph.support import Support
from deepcite.pipeline.recheck.results import PassageResult
from deepcite.pipeline.recheck.today import Today
from deepcite.sources.model import Source, Unreadable

# A sentence with this share of its terms in common with a lost one is taken for its new wording.
REWORDED = 0.5


def compare(support: Support, source: Source, today: Today | Unreadable) -> PassageResult:
    cited = support.passage
    if isinstance(today, Unreadable):
        return PassageResult(cited.id, source.url, "unreachable", today.reason)
    is_same = today.sha256 == source.sha256
    lost = [] if is_same else [text for text in support.sentences if not today.page.says(text, cited.text)]
    if not lost:
        return PassageResult(cited.id, source.url, "holds")
    likeness, successor = max(today.page.nearest_sentence(text, cited.text) for text in lost)
    if likeness >= REWORDED:
        reason, new = "a supporting sentence now reads differently", today.page.nearest_passage(cited.text, successor)
    elif today.doubt:
        return PassageResult(cited.id, source.url, "unreachable", today.doubt)
    else:
        reason, new = "a supporting sentence is gone", today.page.nearest_passage(cited.text)
    return PassageResult(cited.id, source.url, "changed", reason, cited.text, new)
