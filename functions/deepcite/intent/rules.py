"""The intent's rules about sources. The queue, the fetch and the gate all ask here."""

from collections.abc import Iterable

from deepcite.intent.model import Intent
from deepcite.intent.periods import parse_period
from deepcite.intent.titles import same_title
from deepcite.text.identifiers import find_arxiv_ids, find_dois, find_pmcids, find_pmids
from deepcite.text.urls import domain_of, host_of, in_domain, is_web_url, page_key


class SourceRules:
    def __init__(self, intent: Intent) -> None:
        self._intent = intent
        self._banned_pages = {page_key(url) for url in intent.exclude_url}
        self._banned_names = _article_names([*intent.exclude_url, *intent.exclude_dois], intent.exclude_pmids)
        included = (domain_of(url) for url in intent.include_url)
        self._preferred = [*intent.include_domains, *filter(None, included)]

    def refusal(
        self,
        url: str,
        *,
        final_url: str | None = None,
        title: str | None = None,
        doi: str | None = None,
        pmid: str | None = None,
        published: str | None = None,
    ) -> str | None:
        """Why the source is excluded, from what is known of it so far; None if it may be used."""
        urls = [url, final_url] if final_url else [url]
        return (
            self._article_refusal(urls, title, doi, pmid) or self._site_refusal(urls) or self._date_refusal(published)
        )

    def prefers(self, url: str) -> bool:
        return _matching_domain(host_of(url), self._preferred) is not None and self.refusal(url) is None

    def _article_refusal(self, urls: list[str], title: str | None, doi: str | None, pmid: str | None) -> str | None:
        if any(page_key(url) in self._banned_pages for url in urls):
            return "the question excludes this URL"
        for name in sorted(_article_names([*urls, doi or ""], [pmid] if pmid else [])):
            # A publisher may add segments of its own after the DOI.
            if name in self._banned_names or (not doi and name.rpartition("/")[0] in self._banned_names):
                return f"the question excludes this article ({name})"
        if title and any(same_title(title, banned) for banned in self._intent.exclude_titles):
            return "the question excludes this article (same title)"
        return None

    def _site_refusal(self, urls: list[str]) -> str | None:
        only = self._intent.only_domains
        for host in (host_of(url) for url in urls if is_web_url(url)):
            if domain := _matching_domain(host, self._intent.exclude_domains):
                return f"the question excludes the domain {domain}"
            if only and not _matching_domain(host, only):
                return f"the question allows only these domains: {', '.join(only)}"
        return None

    def _date_refusal(self, published: str | None) -> str | None:
        scope = self._intent.source_date_scope
        days = parse_period(published) if published else None
        if not scope or not days:
            return None
        too_old = scope.start_date and days.last.isoformat() < scope.start_date
        too_new = scope.end_date and days.first.isoformat() > scope.end_date
        return f"published {published}, outside the source dates ({scope})" if too_old or too_new else None


def wanted_urls(intent: Intent) -> list[str]:
    """What to queue first: the included URLs and the papers that have an address, less any that a rule excludes."""
    rules = SourceRules(intent)
    urls = [url for url in intent.include_url if not rules.refusal(url)]
    for paper in intent.target_papers:
        if paper.address and not rules.refusal(paper.address, title=paper.title, doi=paper.doi, pmid=paper.pmid):
            urls.append(paper.address)
    first_spellings: dict[str, str] = {}
    for url in urls:
        first_spellings.setdefault(min(_article_names([url], []), default=page_key(url)), url)
    return list(first_spellings.values())


def _matching_domain(host: str, domains: Iterable[str]) -> str | None:
    return next((domain for domain in domains if in_domain(host, domain)), None)


def _article_names(texts: Iterable[str], pmids: Iterable[str]) -> set[str]:
    """The names that an article keeps wherever it is hosted."""
    text = " ".join(texts)
    return {
        *(f"DOI {doi}" for doi in find_dois(text)),
        *(f"PMID {pmid}" for pmid in (*find_pmids(text), *pmids)),
        *(f"arXiv {arxiv_id.lower()}" for arxiv_id in find_arxiv_ids(text)),
        *find_pmcids(text),
    }
