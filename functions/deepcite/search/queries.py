"""From the words that someone gave, and the run's intent, to a query."""

import re

from deepcite.errors import DeepciteError
from deepcite.intent.model import DateScope, Intent
from deepcite.search.classify import classify
from deepcite.search.keywords import keywords
from deepcite.search.model import KINDS, Query
from deepcite.text.fence import printable
from deepcite.text.urls import domain_of, in_domain
from deepcite.text.wordlists import word_set
from deepcite.text.words import LATIN_LANGUAGES, guess_language, tokens

_SITE = re.compile(r"(?<!\S)(-?)site:(\S+)")


def build_query(
    text: str, intent: Intent, *, kind: str | None = None, language: str | None = None, limit: int = 10
) -> Query:
    text = printable(text).encode("utf-8", "replace").decode()
    sites = [(sign, domain) for sign, site in _SITE.findall(text) if (domain := domain_of(site))]
    words = " ".join(_SITE.sub(" ", text).split())
    if not any(map(str.isalnum, words)):
        raise DeepciteError("the query has no words to search for")
    if kind is not None and kind not in KINDS:
        raise DeepciteError(f"{kind!r} is not a kind of query; use one of {', '.join(KINDS)}")
    if language is not None and not _code(language):
        raise DeepciteError(f"{language!r} is not a language code, such as en or zh-CN")
    scope = intent.source_date_scope or DateScope()
    return Query(
        words,
        kind or classify(words),
        _code(language or "") or _language(words, _code(intent.language)),
        limit,
        scope.start_date,
        scope.end_date,
        tuple(domain for sign, domain in sites if not sign) or intent.only_domains,
        (*intent.exclude_domains, *(domain for sign, domain in sites if sign)),
        keywords(words),
    )


def allows_host(query: Query, host: str) -> bool:
    wanted = not query.only_domains or any(in_domain(host, domain) for domain in query.only_domains)
    return wanted and not any(in_domain(host, domain) for domain in query.exclude_domains)


def _code(tag: str) -> str | None:
    """The language alone. It becomes part of a host's name, so nothing else may pass."""
    match = re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z0-9-]+)?", tag.strip().lower())
    return match[1] if match else None


def _language(words: str, asked_in: str | None) -> str:
    """A few keywords show their script and little more, so the question's language settles what they leave open."""
    guessed = guess_language(words)
    if (guessed, asked_in) == ("zh", "ja"):
        return "ja"
    plainly_english = len(word_set("stopwords", "en").intersection(tokens(words))) > 1
    return asked_in if guessed == "en" and asked_in and asked_in in LATIN_LANGUAGES and not plainly_english else guessed
