import pytest

from deepcite.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["It took 3 ms.", "Dr. J. Smith saw 4.2 of them, e.g. Fig. 3.", "Why?"],
        ['She said "Stop."', "Then `a. B` ran."],
        ["Sie kam am 3. März mit 4 Mio. Euro.", "Gut."],
        ["A wrapped\nline stays whole.[1]", "Next."],
    ],
)
def test_sentences_end_at_stops_but_not_at_abbreviations(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_chinese_needs_no_space():
    assert split_sentences("他说：“好。”真的吗？是。") == ["他说：“好。”", "真的吗？", "是。"]


def test_headings_items_and_rows_stand_alone():
    lines = ["# Title", "Text", "- one", "1. Two", "| a |", "| b |"]
    assert split_sentences("\r\n".join(lines)) == lines
