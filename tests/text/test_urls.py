import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcite.text.urls import canonical_url, domain_of, host_of, in_domain, page_key


@pytest.mark.parametrize(
    ("written", "key"),
    [
        ("HTTPS://News.Test:443/A?utm_source=x&id=3&fbclid=y#top", "https://news.test/A?id=3"),
        ("http://news.test:80", "http://news.test/"),
        ("http://bücher.test/ü?gclid=1", "http://xn--bcher-kva.test/%C3%BC"),
        ("http://[0:0::1]:8080/%7ea%2fb", "http://[::1]:8080/~a%2Fb"),
        ("file:notes/a#1.md", "file:notes/a#1.md"),
        ("http://news.test:port/", "http://news.test:port/"),
    ],
)
def test_canonical_url(written, key):
    assert canonical_url(written) == key


@pytest.mark.parametrize(
    "other",
    [
        "http://news.test/a",
        "https://www.news.test/a",
        "https://news.test/a/",
        "https://news.test/A",
        "https://news.test:80/a",
        "https://news.test/a?ref=main",
    ],
)
def test_pages_that_may_differ_keep_their_own_keys(other):
    assert canonical_url(other) != canonical_url("https://news.test/a")


@given(st.sampled_from(["", "http://", "https://a.test/", "http://["]), st.text(max_size=30))
def test_junk_never_raises_and_a_key_is_its_own_key(prefix, junk):
    url = prefix + junk
    for function in (host_of, page_key, domain_of):
        function(url)
    assert canonical_url(canonical_url(url)) == canonical_url(url)


@pytest.mark.parametrize(
    ("host", "domain", "inside"),
    [
        ("en.Wiki.test.", "wiki.test", True),
        ("notwiki.test", "wiki.test", False),
        ("wiki.test.other.test", "wiki.test", False),
        ("shop.xn--bcher-kva.test", "BÜCHER.test", True),
        ("fass.test", "faß.test", False),
        ("127.0.0.2", "127.0.0.2", True),
        ("127.0.0.2", "0.2", False),
        ("::1", "[0::1]", True),
        ("", "", False),
    ],
)
def test_in_domain(host, domain, inside):
    assert in_domain(host, domain) is inside
