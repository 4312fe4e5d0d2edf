"""arXiv: preprints, as an Atom feed."""

import re
from typing import Any

from deepcite.search.keywords import is_meaningful, quoted
from deepcite.search.model import Platform, Query, Result
from deepcite.search.platforms.filters import date_range
from deepcite.search.platforms.papers import look_up_text, paper_url
from deepcite.sources.services.caller import Caller
from deepcite.sources.services.model import Rate, Service, ServiceError
from deepcite.text.identifiers import find_arxiv_ids

SERVICE = Service("arxiv", "https://export.arxiv.org", rate=Rate(1, 3), attempts=2)
ATOM = "{http://www.w3.org/2005/Atom}"
ARXIV = "{http://arxiv.org/schemas/atom}"


def search(query: Query, caller: Caller) -> list[Result]:
    from lxml import etree

    ids = find_arxiv_ids(look_up_text(query))
    wanted = {"id_list": ",".join(ids)} if ids else {"search_query": _expression(query), "sortBy": "relevance"}
    body = caller.call(SERVICE, "/api/query", {**wanted, "max_results": query.limit}).body
    try:
        feed = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        feed = None
    if feed is None or feed.tag != f"{ATOM}feed":
        raise ServiceError("the reply is not an Atom feed")
    return [_result(entry) for entry in feed.iterfind(f"{ATOM}entry")]


def _expression(query: Query) -> str:
    parts = [f"all:{quoted(term)}" for term in list(filter(is_meaningful, query.terms)) or query.terms]
    if dates := date_range(query):
        start, end = (day.replace("-", "") for day in dates)
        parts.append(f"submittedDate:[{start}0000 TO {end}2359]")
    return " AND ".join(parts)


def _result(entry: Any) -> Result:
    address, summary = entry.findtext(f"{ATOM}id", "").strip(), entry.findtext(f"{ATOM}summary", "")
    if "/api/errors" in address:
        raise ServiceError(f"it refused the query: {summary.strip()[:200]}")
    arxiv_id = re.sub(r"v\d+$", "", address.partition("arxiv.org/abs/")[2]) or None
    return Result(
        paper_url(arxiv_id=arxiv_id) or address,
        entry.findtext(f"{ATOM}title", ""),
        summary,
        published=entry.findtext(f"{ATOM}published"),
        doi=entry.findtext(f"{ARXIV}doi"),
        arxiv_id=arxiv_id,
    )


PLATFORM = Platform("arxiv", SERVICE, search, needs_keywords=True)
