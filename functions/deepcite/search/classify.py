"""The kind of a query, by rule, for when no model has chosen one. It reads English and Chinese."""

from deepcite.search.model import KINDS
from deepcite.search.platforms.worldbank_query import names_series
from deepcite.search.wordlists import section_pattern, sections
from deepcite.text.identifiers import find_arxiv_ids, find_dois, find_pmids
from deepcite.text.words import word_count

DEFINITION_WORDS = 6


def classify(text: str) -> str:
    if find_dois(text) or find_pmids(text) or find_arxiv_ids(text):
        return "academic"
    text = section_pattern("kinds", "no cue").sub(" ", text)
    for kind in sections("kinds"):
        if kind in KINDS and (section_pattern("kinds", kind).search(text) or (kind == "data" and names_series(text))):
            return kind
    if word_count(text) <= DEFINITION_WORDS and section_pattern("kinds", "definition").search(text):
        return "encyclopedia"
    return "general"
