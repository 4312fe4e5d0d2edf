"""Which edits of a page change a claim, and which pages only stand in for the cited one."""

import pytest

from support.harbour import PAGES, Harbour, page_html

LIMIT = "The free plan allows 100 requests a minute"
PLANS = "<table><tr><th>Plan<th>Seats<th>GB<tr><td>Pro<td>10<td>500<tr><td>Free<td>1<td>5</table>"
REORDERED = (
    "<table><tr><th>Plan<th>GB<th>SSO<th>Seats<tr><td>Free<td>5<td>no<td>1<tr><td>Pro<td>500<td>no<td>10</table>"
)
FOUNDED = "Acme Cloud was founded in Oslo by two engineers."
RESTART = "This parameter can only be set at server start."
DESK = "Questions can be sent to the press desk during office hours. Printed copies are kept at the central library."


def notes(body):
    return f"<html><head><title>Notes</title></head><body><main>{body}<p>{DESK}</p></main></body></html>"


def redirect(to):
    return lambda handler: handler.send("", status=302, Location=to)


@pytest.mark.parametrize(
    ("body", "claim", "harmless", "harmful"),
    [
        (
            PLANS,
            "The Pro plan has 500 GB",
            [("<td>10", "<td>12"), ("<th>GB", "<th>Storage (GB)"), ("<th>Plan", "<th>Tier"), (PLANS, REORDERED)],
            [("<th>GB", "<th>MB"), ("Seats<th>GB", "GB<th>Seats"), ("10<td>500", "500<td>10"), ("Pro", "Team")],
        ),
        (
            f"<p>{FOUNDED} {LIMIT}.</p>",
            "Acme Cloud's free plan allows 100 requests a minute",
            [("Oslo by two", "Bergen by three"), (FOUNDED, "Welcome to Acme Cloud!")],
            [("Acme Cloud", "Zenith Hosting")],
        ),
        (
            "<h2>3.1 Rate limits of the starter tier</h2><p>The limit is 100 requests a minute.</p>",
            "The starter tier's rate limit is 100 requests a minute",
            [("3.1", "4.2"), ("3.1 Rate limits of the starter tier", "Quotas")],
            [("starter", "premium")],
        ),
        (
            f"<p>The pool holds 100 connections. {RESTART}</p>",
            "The pool holds 100 connections, and can only be set at server start",
            [("</p>", " It takes effect at once.</p>")],
            [(RESTART, "This parameter can be changed at any time."), ("can only", "can never")],
        ),
        (
            "<p>The plan includes:</p><ul><li>5 seats<li>20 GB of storage</ul>",
            "The plan includes 20 GB of storage",
            [("5 seats", "8 seats")],
            [("includes", "excludes")],
        ),
        (f"<p>{LIMIT}.</p>", LIMIT, [("<p>", "<p><b>Limits</b><br>")], [("<p>The", "<p>It is untrue that<br>the")]),
        (
            "<p>Tracing records each query. Tracing is enabled by default. Traces go to a file.</p>",
            "Tracing is enabled by default",
            [("each query", "each slow query")],
            [("enabled by default.", "disabled by default.<p>Tracing is enabled by default. That was last year.")],
        ),
    ],
    ids=["table", "subject", "heading", "everyday words", "lead-in", "line break", "copy"],
)
def test_only_edits_to_what_the_claim_takes_count(project, sites, body, claim, harmless, harmful):
    harbour = Harbour(project, sites)
    harbour.urls.append(sites.page("/notes", notes(body)))
    harbour.draft = harbour.draft.replace("## Key", f"{claim} [004:1].\n\n## Key")
    harbour.through(6)
    for expected, edits in (("holds", harmless), ("changed", harmful)):
        for old, new in edits:
            assert old in body
            sites.page("/notes", notes(body.replace(old, new, 1)))
            claims = harbour.call("recheck").data["claims"]
            assert [found["status"] for found in claims if found["passage"] == "004:1"] == [expected], new


def test_the_cited_address_is_followed_to_where_it_leads_today(project, sites):
    harbour, (title, text) = Harbour(project, sites), PAGES["riders"]
    harbour.urls[0] = sites.route("/latest", redirect("/riders"))
    harbour.through(6)
    sites.page("/moved", page_html(title, text))
    sites.page("/next", page_html(title, text.replace("4.2", "3.9")))
    sites.route("/latest", redirect("/next"))
    first = harbour.call("recheck").data["claims"][0]
    assert (first["status"], first["now"]) == ("changed", first["was"].replace("4.2", "3.9"))

    sites.route("/latest", redirect("/moved"))
    del sites.routes["/riders"]
    assert harbour.must("recheck")["counts"] == {"changed": 0, "unreachable": 0, "holds": 9}


def test_a_front_page_or_a_notice_of_an_outage_is_not_a_change(harbour, sites):
    harbour.through(6)

    def first_claim():
        return harbour.call("recheck").data["claims"][0]["status"]

    for path in ("/index.html", "/en-GB/", "/home"):
        sites.page(path, page_html("Transport", DESK))
        sites.route("/riders", redirect(path))
        assert first_claim() == "unreachable", path
    for notice in (
        page_html("Harbour Transit", "We are performing scheduled maintenance, and will be back soon."),
        page_html("harbour.test", "This domain is for sale. Make an offer to the owner through our broker."),
        {"error": "the quota of this key is used up"},
    ):
        sites.page("/riders", notice)
        assert first_claim() == "unreachable", notice
    for text in (
        "The operator has withdrawn these figures, since its counters were faulty.",
        "Weekday trips rose 12% between spring and autumn. Two trams were out for maintenance.",
    ):
        sites.page("/riders", page_html("Harbour line annual report", text))
        assert first_claim() == "changed", text
