"""A query's rules, in the forms that several platforms share."""

from deepcite.runs.clock import today
from deepcite.search.model import Query

EARLIEST = "1900-01-01"
MAX_SITE_OPERATORS = 5


def date_range(query: Query) -> tuple[str, str] | None:
    """Both ends, for the platforms that take no open range."""
    return (query.since or EARLIEST, query.until or today()) if query.since or query.until else None


def with_site_operators(query: Query, max_words: int = 40, max_chars: int = 280) -> str:
    """The query and its domain rules. A list too long for the query is applied to the results alone."""
    only = query.only_domains if len(query.only_domains) <= MAX_SITE_OPERATORS else ()
    sites = " OR ".join(f"site:{domain}" for domain in only)
    banned = [] if only else [f"-site:{domain}" for domain in query.exclude_domains[:MAX_SITE_OPERATORS]]
    words = " ".join(query.text.split()[:max_words])[:max_chars]
    return " ".join(filter(None, [words, f"({sites})" if len(only) > 1 else sites, *banned]))
