import json
import lzma

import pytest

from deepcite.sources.extract import extract
from support.extraction import PROSE, markdown, page
from support.project import shared_data

ARTICLE = f"<h1>Harbour line</h1><p>{PROSE}</p><p>Fares stayed flat.</p>"
STORED = f"# Harbour line\n\n{PROSE}\n\nFares stayed flat."


@pytest.mark.parametrize(
    "furniture",
    [
        '<nav><a href="/">Home</a> Menu</nav>',
        "<header>The Daily Harbour</header>",
        f"<footer>{'All rights are reserved by the publisher of this site. ' * 9}</footer>",
        '<div id="footer">Updated on Monday</div>',
        '<div class="site-sidebar">Weather: rain</div>',
        f'<div class="cookie-banner">{"We use cookies to improve your visit. " * 20}</div>',
        '<ul><li><a href="/a">Sport</a><li><a href="/b">Arts</a></ul>',
        "<div>Advertisement</div><button>Share</button>",
        "<p>© 2025 The Daily Harbour</p>",
    ],
)
def test_the_site_around_an_article_does_not_change_its_text(furniture):
    assert markdown(f"{furniture}{ARTICLE}{furniture}") == STORED


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        ('<section id="cookie-objects"><h2>Jar</h2><p>Holds ten.</p></section>', "Holds ten."),
        ('<div id="related-work"><h2>Related work</h2><p>Lee found less.</p></div>', "Lee found less."),
        ('<div class="signature"><code>open(path)</code></div>', "`open(path)`"),
        ('<div class="subscription"><table><tr><th>Plan<th>GB<tr><td>Pro<td>5</table></div>', "| Pro | 5 |"),
        ('<aside class="footnote">Counted in May.</aside>', "Counted in May."),
        ('<p>It serves:</p><ul><li><a href="/a">Pier</a><li><a href="/b">Dock</a></ul>', "- Pier\n- Dock"),
    ],
)
def test_content_that_resembles_furniture_stays(html, kept):
    assert kept in markdown(f"<main>{ARTICLE}{f'<p>{PROSE}</p>' * 5}{html}</main>")


def test_a_small_table_beside_a_long_text_stays():
    text = markdown(f"<div>{f'<p>{PROSE}</p>' * 50}</div><table><tr><th>Plan<th>GB<tr><td>Pro<td>5</table>")
    assert (text.count(PROSE), text.endswith("| Pro | 5 |")) == (50, True)


@pytest.mark.parametrize(("paragraphs", "kept"), [(1, True), (40, False)])
def test_replies_stay_in_a_thread_but_not_under_an_article(paragraphs, kept):
    replies = '<div class="comment">I ride it daily, and it has never once been more than a minute late.</div>' * 3
    assert ("I ride it daily" in markdown(f"<h1>Line</h1>{f'<p>{PROSE}</p>' * paragraphs}{replies}")) == kept


def test_a_page_served_in_noscript_is_read():
    assert markdown(f'<div id="app"></div><noscript>{f"<p>{PROSE}</p>" * 9}</noscript>').count(PROSE) == 9


def test_what_a_paper_states_about_itself():
    fields = {"title": "Tides", "author": "A. Lee", "doi": "doi:10.1234/Ab.5", "pmid": "77", "date": "2021/3/4"}
    head = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in fields.items())
    head += '<meta property="og:locale" content="de_DE"><link rel="canonical" href="/tides">'
    found = extract(page(ARTICLE, head), name="https://a.test/x?y")
    assert (found.title, found.author, found.published) == ("Tides", "A. Lee", "2021-03-04")
    assert (found.doi, found.pmid, found.language) == ("10.1234/ab.5", "77", "de-DE")
    assert found.canonical_url == "https://a.test/tides"


@pytest.mark.parametrize(
    ("html", "published"),
    [
        ('<meta property="article:published_time" content="2019-05-06T23:00:00-07:00">', "2019-05-06"),
        ('<script type="application/ld+json">{"@type":"Article","datePublished":"May 6, 2019"}</script>', "2019-05-06"),
        ('<p>Published <time datetime="2019-05">last spring</time></p>', "2019-05"),
        ('<meta name="date" content="01/02/2019">', "2019"),
        ('<meta name="date" content="2019-02-30">', None),
        ('<meta name="date" content="1970-01-01">', None),
        ('<meta property="article:modified_time" content="2019-05-06">', None),
        ('<p>It opened on <time datetime="2019-05-06">6 May</time>. © 2019</p>', None),
        ('<i itemprop="datePublished">2019-05-06</i><i itemprop="datePublished">2020-01-02</i>', None),
    ],
)
def test_a_date_is_recorded_only_as_the_page_states_it(html, published):
    assert extract(page(html + ARTICLE), name="https://a.test/2018/01/line").published == published


def test_a_cited_doi_is_not_the_pages_own():
    reference = '<meta name="citation_reference" content="citation_doi=10.1234/x"><p>doi:10.1234/x</p>'
    assert extract(page(ARTICLE + reference)).doi is None


def test_real_pages_are_not_taken_for_walls():
    with lzma.open(shared_data("pages/pages.jsonl.xz"), "rt", encoding="utf-8") as lines:
        articles = [row for row in map(json.loads, lines) if row["type"] in ("news", "documentation")]
    assert min(len(extract(row["html"].encode(), content_type="text/html").text) for row in articles) > 200
