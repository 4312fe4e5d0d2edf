"""What the academic platforms share."""

from urllib.parse import quote

from deepcite.search.model import Query
from deepcite.text.words import word_count

LOOK_UP_WORDS = 4


def look_up_text(query: Query) -> str:
    """Where to read identifiers from. A long question may name a paper only in passing, or to forbid it."""
    return query.text if word_count(query.text) <= LOOK_UP_WORDS else ""


def paper_url(*, doi: str | None = None, pmid: str | None = None, arxiv_id: str | None = None) -> str:
    """An address that names the identifier, so that the fetcher can look for open full text."""
    if arxiv_id:
        return f"https://arxiv.org/abs/{arxiv_id}"
    if doi:
        return f"https://doi.org/{quote(doi, safe='/():;')}"
    return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/" if pmid else ""
