"""Europe PMC: PubMed's records, and open articles as JATS."""

from urllib.parse import quote

from deepcite.sources.extract.facts import iso_date
from deepcite.sources.papers.identifiers import PaperId
from deepcite.sources.papers.record import Record, at, authors, identifier, list_at, plain
from deepcite.sources.services.model import Rate, Response, Service, ServiceError

SERVICE = Service("europepmc", "https://www.ebi.ac.uk", rate=Rate(5, 1))
REST = "/europepmc/webservices/rest/"
_SEARCH = f"{REST}search?format=json&resultType=core&pageSize=1&query="
PATHS = (_SEARCH,)
_QUERIES = {"doi": 'DOI:"{}"', "pmid": "EXT_ID:{} AND SRC:MED", "pmcid": "PMCID:{}"}


def path(paper: PaperId) -> str | None:
    query = _QUERIES.get(paper.scheme)
    return _SEARCH + quote(query.format(paper.value.replace('"', '\\"')), safe="") if query else None


def full_text_path(pmcid: str) -> str:
    return f"{REST}{pmcid}/fullTextXML"


def parse(response: Response) -> Record | None:
    reply = response.json()
    if at(reply, "hitCount") is None and at(reply, "resultList") is None:
        raise ServiceError("the reply has no list of results")
    paper = next(iter(list_at(reply, "resultList", "result")), None)
    if not isinstance(paper, dict):
        return None
    version = "accepted" if paper.get("authMan") == "Y" else "published"
    return Record(
        title=plain(paper.get("title")),
        author=authors((plain(paper.get("authorString")) or "").rstrip(".").split(",")),
        published=iso_date(paper.get("firstPublicationDate") or paper.get("pubYear")),
        abstract=plain(paper.get("abstractText")),
        doi=identifier("doi", paper.get("doi")),
        pmid=identifier("pmid", paper.get("pmid")),
        pmcid=identifier("pmcid", paper.get("pmcid")),
        version="submitted" if paper.get("source") == "PPR" else version,
        retracted="retracted publication" in (str(kind).lower() for kind in list_at(paper, "pubTypeList", "pubType")),
    )
