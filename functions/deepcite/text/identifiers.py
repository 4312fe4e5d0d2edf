"""Finding URLs, DOIs, PMIDs and arXiv ids in prose. Each finder returns them in order, once each."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from deepcite.text.urls import host_of

_STOP = r"\s<>\"`\\|\u2018\u2019\u201c\u201d\u2014\u2026\u3000-\u303f\uff00-\uff65"
_HAN = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_URL = re.compile(rf"(?:https?://|(?<![a-z0-9./@-])www\.)(?:(?![,;{_HAN}]https?://)[^{_STOP}])+", re.IGNORECASE)
# Chinese runs on without a space. It belongs to the URL only where it starts a label, a segment or a value.
_RUN_ON = re.compile(rf"(?<=[A-Za-z0-9)\],;!?])[{_HAN}](?![^/]*(?:/|\.[a-z]{{2,5}}$))|[,;][{_HAN}]|'[,\]}}]")
_DOI = re.compile(
    rf"(?<![0-9.])10\.\d{{4,9}}/(?:(?![,;]10\.\d{{4}})[^{_STOP}{_HAN}?#&']|<[\w:.-]+::[\w.-]+>)+", re.ASCII
)
_DOI_VIEW = re.compile(r"(?:/(?:full|fulltext|abstract|abs|e?pdf|epub|html|meta)|\.(?:full|abstract|pdf|html?))+$")
_PMID = re.compile(
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/|/(?:article|abstract)/med/)(\d{1,9})(?!\d)"
    r"|(?<![a-z])(?:pmids?|pubmed\s?ids?)\s*[:：#=为是]?\s*"
    r"(\d{1,9}(?:\s*(?:[,，、;和]|,? and|,? or)\s*\d{6,9})*)(?!\d)",
    re.IGNORECASE,
)
_ARXIV = re.compile(
    r"arxiv(?:\.org/(?:abs|pdf|html|format)/|(?:\s(?:id|paper|preprint))?\s*[:：./]?\s*)"
    r"(\d{2}(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?(?!\d)",
    re.IGNORECASE,
)
_PMCID = re.compile(r"(?<![a-z])pmc\d{4,9}(?!\d)", re.IGNORECASE)
_CLOSERS = {")": "(", "]": "[", "}": "{"}

Span = tuple[int, int, str]


def url_spans(text: str) -> list[Span]:
    """(start, end, URL) for each web address; one that starts with `www.` gets a scheme."""
    spans = []
    position = 0
    while match := _URL.search(text, position):
        written = _trimmed(_RUN_ON.split(match[0], maxsplit=1)[0])
        url = f"https://{written}" if written.lower().startswith("www") else written
        position = match.start() + max(len(written), 1)
        if host_of(url) not in ("", "www"):
            spans.append((match.start(), position, url))
    return spans


def doi_spans(text: str) -> list[Span]:
    found = ((match.start(), _trimmed(match[0])) for match in _DOI.finditer(text))
    named = ((start, start + len(doi), _DOI_VIEW.sub("", doi.lower().rstrip("/"))) for start, doi in found)
    return [span for span in named if span[2].partition("/")[2]]


def pmid_spans(text: str) -> list[Span]:
    return [
        (match.start(), match.end(), number)
        for match in _PMID.finditer(text)
        for number in re.findall(r"\d+", match[1] or match[2])
    ]


def arxiv_spans(text: str) -> list[Span]:
    return [(match.start(), match.end(), match[1]) for match in _ARXIV.finditer(text)]


def find_urls(text: str) -> list[str]:
    return _values(url_spans(text))


def find_dois(text: str) -> list[str]:
    """In lower case, also from inside a publisher's URL."""
    return _values(doi_spans(unquote(text)))


def find_pmids(text: str) -> list[str]:
    """Only numbers marked as PMIDs, by that word or by a PubMed URL."""
    return _values(pmid_spans(text))


def find_arxiv_ids(text: str) -> list[str]:
    """Without the version, and only where the text says arXiv: 2301.12345 alone may be a figure."""
    return _values(arxiv_spans(text))


def find_pmcids(text: str) -> list[str]:
    return list(dict.fromkeys(pmcid.upper() for pmcid in _PMCID.findall(text)))


def _values(spans: Iterable[Span]) -> list[str]:
    return list(dict.fromkeys(value for _, _, value in spans))


def _trimmed(text: str) -> str:
    """Cut at the first bracket that the text did not open, then drop the sentence's own punctuation."""
    opened: list[str] = []
    for index, character in enumerate(text):
        if character in _CLOSERS.values():
            opened.append(character)
        elif character in _CLOSERS and (not opened or opened.pop() != _CLOSERS[character]):
            text = text[:index]
            break
    return text.rstrip(".,;:!?'*([{")
