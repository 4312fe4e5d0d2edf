import pytest

from support.harbour import PAGES, Harbour, page_html
from support.knowledge import statuses

DOI = "10.5555/audit.1"


@pytest.fixture
def harbour(project, sites, monkeypatch):
    """Its third source is a paper, which the two services on loopback don't know yet."""
    for name in ("DEEPCITE_OPENALEX_URL", "DEEPCITE_CROSSREF_URL"):
        monkeypatch.setenv(name, sites.origin())
    harbour = Harbour(project, sites)
    sites.page(
        "/audit", page_html(*PAGES["audit"]).replace("</head>", f'<meta name="citation_doi" content="{DOI}"></head>')
    )
    return harbour.through(6)


def services_say(sites, *, retracted=False, status=200):
    sites.page(f"/works/doi:{DOI}", {"doi": DOI, "is_retracted": retracted}, status=status)
    sites.page(f"/works/{DOI}", {"message": {"DOI": DOI}}, status=status)


def changed(result):
    return {claim["id"]: claim["reason"] for claim in result.data["claims"] if claim["status"] == "changed"}


def test_a_new_retraction_changes_its_claims_and_stands_while_the_services_are_down(project, sites, harbour):
    expected = dict.fromkeys(["c3", "c7", "c9"], f"the paper ({DOI}) has been retracted")
    for reply in ({"retracted": True}, {"status": 400}):
        services_say(sites, **reply)
        result = harbour.call("recheck")
        assert (result.code, changed(result), result.data["retracted"]) == (1, expected, [DOI])
        assert statuses(project) == {"mem-001": "current", "mem-002": "stale"}
    services_say(sites, retracted=False)
    assert harbour.call("recheck").code == 0
    assert statuses(project)["mem-002"] == "current"


def test_a_paper_that_could_not_be_asked_about_is_listed(sites, harbour):
    services_say(sites, status=400)
    result = harbour.call("recheck")
    assert (result.code, result.data["retraction_unknown"]) == (0, [DOI])
