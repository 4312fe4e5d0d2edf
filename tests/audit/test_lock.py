import pytest

from support.audits import COST, RIDERS, WRONG, verdicts
from support.harbour import PAGES, page_html

LOCK = ("--lock", "audit.lock")
BODY = f"{RIDERS} [1].\n\n{WRONG} [1].\n\n{COST} [2]."
VERDICTS = [(1, "matched"), (3, "mismatch"), (5, "matched")]


@pytest.fixture
def lock(project):
    return project.root / "audit.lock"


def test_a_locked_audit_makes_no_request_and_gives_the_same_verdicts(audits, sites, lock):
    audits.urls[2] = sites.page("/gone", "Not found", status=404)
    body = f"{BODY}\n\nThe fare cut ends in June 2026 [3]."
    first, saved = audits.call(body, *LOCK), lock.read_bytes()
    sites.requests.clear()
    lock.write_bytes(saved.replace(b"\n", b"\r\n"))
    second = audits.call(body, *LOCK)
    assert verdicts(first) == verdicts(second) == [*VERDICTS, (7, "unchecked")]
    assert first.data["sources"] == second.data["sources"]
    assert sites.requests == []
    lock.unlink()
    audits.call(body, *LOCK)
    assert lock.read_bytes() == saved


def test_the_lock_keeps_only_the_passages_used(audits, sites, lock, project):
    filler = "".join(f"<h2>Part {n}</h2><p>{'Gulls nest on chimneys and roofs. ' * 12}</p>" for n in range(30))
    sites.page("/riders", page_html(*PAGES["riders"]).replace("</main>", f"{filler}</main>"))
    audits.call(BODY, *LOCK)
    assert RIDERS in lock.read_text()
    assert "Gulls" not in lock.read_text() and str(project.root) not in lock.read_text()


def test_an_edited_claim_is_checked_against_the_locked_excerpts(audits, sites, lock):
    audits.call(BODY, *LOCK)
    saved = lock.read_bytes()
    sites.requests.clear()
    result = audits.call("Weekday trips rose 12% [1].\n\nWeekday trips rose 21% [1].", *LOCK)
    assert verdicts(result) == [(1, "matched"), (3, "mismatch")]
    assert "--refresh" in result.data["claims"][1]["problems"][0]["fix"]
    assert (sites.requests, lock.read_bytes()) == ([], saved)


def test_a_new_source_is_added_unless_offline(audits, sites):
    audits.call(BODY, *LOCK)
    sites.requests.clear()
    new = "The fare cut ends in June 2026 [3]."
    assert (verdicts(audits.call(new, *LOCK, "--offline")), sites.requests) == ([(1, "unchecked")], [])
    assert verdicts(audits.call(new, *LOCK)) == [(1, "matched")]
    assert verdicts(audits.call(f"{BODY}\n\n{new}", *LOCK, "--offline")) == [*VERDICTS, (7, "matched")]


def test_refresh_renews_the_cited_sources_and_keeps_the_others(audits, sites):
    audits.call(BODY, *LOCK)
    sites.page("/riders", page_html(*PAGES["riders"]).replace("4.2", "5.1"))
    assert verdicts(audits.call(BODY, *LOCK)) == VERDICTS
    assert verdicts(audits.call(f"{WRONG} [1].", *LOCK, "--refresh")) == [(1, "matched")]
    assert verdicts(audits.call(BODY, *LOCK, "--offline")) == [(1, "mismatch"), (3, "matched"), (5, "matched")]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace("4.2", "5.1"),
        lambda text: text.replace("/riders", "/other"),
        lambda text: text.replace('"unreachable": null', '"unreachable": "gone"'),
        lambda text: text[:200],
        lambda text: "",
        lambda text: '{"schema": 1}',
    ],
)
def test_a_tampered_or_damaged_lock_is_refused_and_kept(audits, lock, damage):
    audits.call(BODY, *LOCK)
    lock.write_text(damaged := damage(lock.read_text()))
    for flags in ((), ("--refresh",)):
        result = audits.call(BODY, *LOCK, *flags)
        assert result.code == 2 and "audit.lock" in result.data["error"]
    assert lock.read_text() == damaged


@pytest.mark.parametrize(
    "flags", [("--refresh",), (*LOCK, "--refresh", "--offline"), (*LOCK, "--offline"), ("-o", "report.md")]
)
def test_flags_that_make_no_sense(audits, sites, flags):
    assert (audits.call(BODY, *flags).code, sites.requests) == (2, [])
