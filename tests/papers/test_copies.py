import shlex

import pytest

from support.articles import article, prose
from support.papers import DOI, comes_back_the_same, landing_page

BOTH = pytest.mark.parametrize("via", ["wayback", "jina"])


@pytest.fixture
def blocked(sites, library, monkeypatch):
    monkeypatch.setenv("JINA_API_KEY", "secret-jina-key")
    url = sites.page("/story", "No.", status=403)
    library.archived(url, article(1))
    library.rendered(url, prose(1))
    return url


def fetch_via(shelf, url, via):
    return shelf.fetch(url, options=["--via", via])[0]


@BOTH
def test_the_offered_command_fills_the_same_id(shelf, project, library, blocked, via):
    (command,) = (offer for offer in shelf.fetch(blocked)[0]["offers"] if via in offer)
    assert command in shelf.text("fetch", "--url", blocked) and not library.requests(via)
    (row,) = project.must(*shlex.split(command)[1:])["results"]
    assert (row["id"], row["status"], row["origin"], row["offers"]) == ("001", "ok", via, [])
    assert comes_back_the_same(shelf)
    assert "secret-jina-key" not in shelf.run.path("sources.json").read_text(encoding="utf-8")


def test_only_the_user_switches_jina_on(shelf, project, library, blocked, monkeypatch):
    monkeypatch.delenv("JINA_API_KEY")
    project.configure(jina=True, jina_api_key="theirs")
    assert "jina" not in shelf.text("fetch", "--url", blocked)
    assert shelf.call("fetch", "--url", blocked, "--via", "jina").code == 1
    assert shelf.fetch(f"{library.base('jina')}/{blocked}")[0]["status"] == "failed" and not library.requests("jina")
    monkeypatch.setenv("DEEPCITE_JINA", "1")
    assert fetch_via(shelf, blocked, "jina")["status"] == "ok"


@BOTH
@pytest.mark.parametrize("barrier", ["rule", "robots", "guard", "secret", "private"])
def test_a_copy_is_no_way_round(shelf, library, sites, blocked, monkeypatch, via, barrier):
    expected = {"rule": "excludes", "guard": "not a public address"}.get(barrier, barrier)
    if barrier == "rule":
        shelf.intend(exclude_url=[blocked])
    elif barrier == "robots":
        sites.page("/robots.txt", "User-agent: *\nDisallow: /story", "text/plain")
    elif barrier == "guard":
        monkeypatch.setenv("DEEPCITE_ALLOW_HOSTS", "127.0.0.2")
    elif barrier == "private":
        monkeypatch.delenv(f"DEEPCITE_{via.upper()}_URL")
        monkeypatch.setenv("HTTPS_PROXY", sites.origin())
    row = fetch_via(shelf, blocked + "?token=abc" * (barrier == "secret"), via)
    assert expected in row["reason"] and not library.requests(via) and not row["offers"]


@BOTH
def test_a_copy_of_a_redirect_is_judged_by_where_it_ends(shelf, library, sites, blocked, via):
    banned = sites.origin(3) + "/story"
    shelf.intend(exclude_domains=["127.0.0.3"])
    library.archived(blocked, "", status=302, Location=library.archived(banned, article(1)))
    library.rendered(blocked, prose(1), url=banned)
    assert fetch_via(shelf, blocked, via)["status"] == "excluded"


@BOTH
def test_a_copy_belongs_to_its_pages_site(shelf, blocked, via):
    shelf.intend(only_domains=["127.0.0.1"])
    assert fetch_via(shelf, blocked, via)["status"] == "ok"


def test_a_failed_copy_leaves_the_page_blocked(shelf, library, blocked):
    shelf.fetch(blocked)
    library.rendered(blocked, prose(1), warning="Target URL returned error 403: Forbidden")
    row = fetch_via(shelf, blocked, "jina")
    assert (row["status"], row["reason"]) == (
        "blocked",
        "HTTP 403 Forbidden (via jina: the site refused Jina Reader too)",
    )
    assert fetch_via(shelf, blocked, "wayback")["status"] == "ok"


def test_the_archives_own_link_meets_the_guard(shelf, library, sites, blocked, monkeypatch):
    monkeypatch.setenv("DEEPCITE_ALLOW_HOSTS", "127.0.0.1")
    closest = {"available": True, "url": sites.page("/inside", article(1), host=2)}
    library.serve("wayback", "/wayback/available", {"archived_snapshots": {"closest": closest}})
    assert "not a public address" in fetch_via(shelf, blocked, "wayback")["reason"] and not sites.hits["/inside"]


def test_a_copy_of_a_papers_page_is_still_judged(shelf, library):
    library.work(is_retracted=True)
    library.archived(f"https://doi.org/{DOI}", landing_page())
    row = fetch_via(shelf, DOI, "wayback")
    assert (row["kind"], row["origin"], row["abstract_only"], row["retracted"]) == ("paper", "wayback", True, True)
