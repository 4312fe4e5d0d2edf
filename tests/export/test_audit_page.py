from support.harbour import serve_pages
from support.pages import texts, tree, verdicts_of

REPORT = """\
---
author: nobody
---
# Tram notes

<!-- not for readers -->
## Riders
The Harbour line carried 4.2 million riders in 2025 [2]. Fares cover 38% of running costs[^cost].

## Risks
The fare cut ends in June 2026, says [the auditor]({2}).

## References
[2] {0}

[^cost]: {1}
"""


def page_of(project, markdown):
    project.write("notes.md", markdown)
    project.call("audit", "notes.md", "--format", "html", "-o", "notes.html")
    return tree(project.root / "notes.html")


def test_a_report_that_matches(project, sites):
    urls = serve_pages(sites)
    page = page_of(project, REPORT.format(*urls))
    assert texts(page, "h1, .standing .verdict") == ["Tram notes", "No mismatch found"]
    assert not any(hidden in page.article.get_text() for hidden in ("nobody", "not for readers"))
    assert texts(page, ".cite") == ["2.1", "a.1", "b.1"]
    assert page.article.find("a", string="the auditor")["href"] == urls[2]
    assert verdicts_of(page, page.select_one(".cite")) == ["Matched by code", "Not reviewed"]
    assert "undated" in texts(page, ".facts")[0]
    assert texts(page, ".items dd") == ["Riders 2 a", "Risks b"]


def test_a_mismatch_and_a_dangling_citation(project, sites):
    markdown = (
        REPORT.format(*serve_pages(sites)).replace("38%", "83%").replace("## Risks", "## Risks\nIt is slow [9].\n")
    )
    page = page_of(project, markdown)
    assert texts(page, ".banner strong") == ["This report has not passed the audit"]
    mismatch, dangling = texts(page, ".fault")
    assert '"83%" is not in [a.1]' in mismatch
    assert "[9]" in dangling
    assert texts(page, ".cite.failed, .cite.unchecked") == ["a.1", "?"]


def test_unread_sources_are_never_shown_as_a_pass(project, sites):
    page = page_of(project, REPORT.format(*(f"{sites.origin()}/gone{number}" for number in range(3))))
    assert texts(page, ".banner strong") == ["Nothing was verified"]
    assert not page.select(".verdict.matched")
    assert all("404" in caution for caution in texts(page, ".source .caution"))
    assert len(page.select(".source .caution")) == 3
