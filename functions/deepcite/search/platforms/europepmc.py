"""Europe PMC: medicine and the life sciences, PubMed included."""

from typing import Any

from deepcite.search.keywords import joined
from deepcite.search.model import Platform, Query, Result
from deepcite.search.platforms.filters import date_range
from deepcite.search.platforms.papers import look_up_text, paper_url
from deepcite.search.platforms.replies import dig, rows, text_at
from deepcite.sources.services.caller import Caller
from deepcite.sources.services.failures import detail
from deepcite.sources.services.model import Rate, Response, Service
from deepcite.text.identifiers import find_dois, find_pmids


def _hidden_error(response: Response) -> str | None:
    reply = response.json()
    return detail(reply) if dig(reply, "errCode") or dig(reply, "errMsg") else None


SERVICE = Service("europepmc", "https://www.ebi.ac.uk", rate=Rate(5, 1), hidden_error=_hidden_error)


def search(query: Query, caller: Caller) -> list[Result]:
    named = [f'DOI:"{doi}"' for doi in find_dois(look_up_text(query))]
    named += [f"(EXT_ID:{pmid} AND SRC:MED)" for pmid in find_pmids(look_up_text(query))]
    expression = " OR ".join(named) or joined(query.terms)
    if dates := date_range(query):
        expression = f"({expression}) AND FIRST_PDATE:[{dates[0]} TO {dates[1]}]"
    params = {"query": expression, "format": "json", "resultType": "core", "pageSize": query.limit}
    reply = caller.call(SERVICE, "/europepmc/webservices/rest/search", params).json()
    return [_result(paper) for paper in rows(reply, "resultList", "result", or_empty_with=("hitCount",))]


def _result(paper: dict[str, Any]) -> Result:
    doi, pmid = text_at(paper, "doi") or None, text_at(paper, "pmid") or None
    own_page = f"https://europepmc.org/article/{text_at(paper, 'source')}/{text_at(paper, 'id')}"
    return Result(
        paper_url(doi=doi, pmid=pmid) or own_page,
        text_at(paper, "title"),
        text_at(paper, "abstractText") or text_at(paper, "authorString"),
        published=text_at(paper, "firstPublicationDate") or text_at(paper, "pubYear"),
        doi=doi,
        pmid=pmid,
    )


PLATFORM = Platform("europepmc", SERVICE, search, needs_keywords=True)
