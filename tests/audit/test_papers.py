from support.articles import article, prose
from support.audits import RIDERS, WRONG, checks, verdicts
from support.papers import DOI, landing_page

DECLARED = f'<meta name="citation_doi" content="{DOI}">'


def test_a_reference_with_only_a_doi_is_read(audits, library, sites):
    library.work()
    sections = [("Methods", prose(1, 60)), ("Results", f"{RIDERS}. {prose(2, 60)}"), ("Discussion", prose(3, 60))]
    library.resolves_to(sites.page("/paper", landing_page(*sections)))
    audits.urls = [f"Harbour Study Group (2021). doi:{DOI}"]
    assert verdicts(audits.call(f"{RIDERS} [1].")) == [(1, "matched")]


def test_what_an_abstract_lacks_may_be_in_the_paper(audits, library, sites):
    audits.urls = [sites.page("/a", landing_page(head=DECLARED)), sites.page("/b", article(1, head=DECLARED))]
    for _ in ("fetched", "locked"):
        result = audits.call(f"{WRONG} [1].\n\n{WRONG} [2].", "--lock", "audit.lock")
        assert verdicts(result) == [(1, "doubtful"), (3, "mismatch")]


def test_a_retracted_paper_makes_its_claims_doubtful(audits, library, sites):
    library.notices("retraction")
    audits.urls = [sites.page("/a", article(1, f"{RIDERS}.", head=DECLARED))]
    result = audits.call(f"{RIDERS} [1].")
    assert (verdicts(result), checks(result)) == ([(1, "doubtful")], ["source-retracted"])
