import pytest

from deepcite.intent.model import DateScope, Intent, TargetPaper
from deepcite.intent.rules import SourceRules, wanted_urls

TITLE = "Tidal Power: A Review of Costs"
BANS = SourceRules(
    Intent(
        exclude_url=(
            "https://www.press.test/article/7/",
            "https://arxiv.org/abs/2301.00001v1",
            "https://doi.org/10.1000/Tide.7",
            "https://pubmed.ncbi.nlm.nih.gov/123456/",
        ),
        exclude_titles=(TITLE, "潮汐能的发展"),
        exclude_domains=("wiki.test",),
    )
)


@pytest.mark.parametrize(
    ("url", "excluded"),
    [
        ("http://press.test/article/7?utm_source=feed#top", True),
        ("https://press.test/article/70", False),
        ("https://press.test/", False),
        ("https://arxiv.org/pdf/2301.00001v3.pdf", True),
        ("https://arxiv.org/abs/2301.00002", False),
        ("https://other.test/doi/10.1000%2Ftide.7/full", True),
        ("https://other.test/doi/10.1000/tide.7/5501", True),
        ("https://other.test/doi/10.1000/tide.71", False),
        ("https://en.wiki.test/Tide", True),
        ("https://notwiki.test/wiki.test", False),
    ],
)
def test_a_ban_follows_the_url_and_redirects_to_it(url, excluded):
    assert bool(BANS.refusal(url)) is excluded
    assert bool(BANS.refusal("https://short.test/1", final_url=url)) is excluded


@pytest.mark.parametrize(
    ("known", "excluded"),
    [
        ({"doi": "10.1000/TIDE.7"}, True),
        ({"pmid": "123456"}, True),
        ({"pmid": "1234567"}, False),
        ({"title": "tidal power – a review of costs."}, True),
        ({"title": f"(PDF) {TITLE} | Journal of the Sea | Open Press"}, True),
        ({"title": f"Frontiers | {TITLE}"}, True),
        ({"title": f"{TITLE} - PMC"}, True),
        ({"title": "潮汐能的发展_能源网"}, True),
        ({"title": f"{TITLE} - Part 2"}, False),
        ({"title": f"{TITLE} and Benefits"}, False),
        ({"title": f"Comment on “{TITLE}”"}, False),
        ({"title": "Wind Power: A Review of Costs"}, False),
    ],
)
def test_a_ban_follows_the_article_to_mirrors(known, excluded):
    assert bool(BANS.refusal("https://mirror.test/x", **known)) is excluded


@pytest.mark.parametrize(
    ("published", "excluded"),
    [("2019", True), ("2025", False), ("2025-05", True), ("2025-06", False), ("2026-01-02", True), (None, False)],
)
def test_a_date_is_outside_only_if_all_of_it_is(published, excluded):
    scope = DateScope("2025-06-15", "2026-01-01")
    assert bool(SourceRules(Intent(source_date_scope=scope)).refusal("https://a.test", published=published)) is excluded
    assert SourceRules(Intent(content_date_scope=scope)).refusal("https://a.test", published=published) is None


def test_only_domains_spares_local_files():
    rules = SourceRules(Intent(only_domains=("gov.test",)))
    assert rules.refusal("https://tax.gov.test/a") is None
    assert rules.refusal("file:notes/a.md") is None
    assert rules.refusal("https://blog.test/a") == "the question allows only these domains: gov.test"


def test_wanted_urls_are_preferred_and_listed_once():
    papers = (TargetPaper(arxiv_id="1706.03762"), TargetPaper(pmid="5"), TargetPaper(doi="10.1000/x"), TargetPaper("T"))
    intent = Intent(include_url=("https://arxiv.org/pdf/1706.03762",), target_papers=papers, exclude_pmids=("5",))
    assert wanted_urls(intent) == ["https://arxiv.org/pdf/1706.03762", "https://doi.org/10.1000/x"]
    assert SourceRules(intent).prefers("https://export.arxiv.org/list")
    assert not SourceRules(intent).prefers("https://blog.test/")
