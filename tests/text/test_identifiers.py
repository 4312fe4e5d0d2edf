import pytest

from deepcite.text.identifiers import find_arxiv_ids, find_dois, find_pmids, find_urls


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("See https://a.test/x.", ["https://a.test/x"]),
        ("(https://a.test/Mercury_(planet)), then", ["https://a.test/Mercury_(planet)"]),
        ("[it](https://a.test/x) or <https://a.test/y>", ["https://a.test/x", "https://a.test/y"]),
        ("看https://a.test/x，和https://a.test/y的内容。", ["https://a.test/x", "https://a.test/y"]),
        ("https://a.test/x和https://a.test/y", ["https://a.test/x", "https://a.test/y"]),
        ("见 https://a.test/wiki/量子计算。", ["https://a.test/wiki/量子计算"]),
        ("['https://a.test/x','https://a.test/y']", ["https://a.test/x", "https://a.test/y"]),
        ("""["https://a.test/Alice's_book"]""", ["https://a.test/Alice's_book"]),
        ("**www.a.test/x**", ["https://www.a.test/x"]),
        ("http:// is a scheme", []),
    ],
)
def test_find_urls(text, urls):
    assert find_urls(text) == urls


@pytest.mark.parametrize(
    ("text", "dois"),
    [
        ("(doi:10.1000/S0140-6736(20)30183-5).", ["10.1000/s0140-6736(20)30183-5"]),
        ("https://press.test/articles/10.1000%2Fabc.1/full?x=1", ["10.1000/abc.1"]),
        ("https://press.test/pdf/10.1000/abc.pdf", ["10.1000/abc"]),
        ("10.1000/abc这篇，10.1000/ABC", ["10.1000/abc"]),
        ("a ratio of 110.1000/3", []),
    ],
)
def test_find_dois(text, dois):
    assert find_dois(text) == dois


def test_pmids_and_arxiv_ids_need_their_label():
    text = "PMIDs: 12345678, 23456789 and pubmed.ncbi.nlm.nih.gov/345/; 99999999 people; arXiv:1706.03762v5, 2301.12345"
    assert find_pmids(text) == ["12345678", "23456789", "345"]
    assert find_arxiv_ids(f"{text} arxiv.org/pdf/hep-th/9901001v2.pdf") == ["1706.03762", "hep-th/9901001"]
