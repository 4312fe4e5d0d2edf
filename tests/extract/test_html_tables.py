from support.extraction import PROSE, markdown, page, refusal

HEAD = "<tr><th>Plan<th>Seats<th>GB"


def rows(html):
    return [line for line in markdown(f"<table>{html}</table>").splitlines() if line and "---" not in line]


def test_an_empty_or_hidden_cell_keeps_its_column():
    assert rows(f"{HEAD}<tr><td>Pro<td><td>500<tr><td>Max<td hidden>9<td>900") == [
        "| Plan | Seats | GB |",
        "| Pro |  | 500 |",
        "| Max |  | 900 |",
    ]


def test_a_spanning_value_stands_in_each_place():
    html = f"{HEAD}<tr><td colspan=2>Free<td rowspan=2>5<tr><td>Pro<td>10<tr><td>Max<td>20<td>50"
    assert rows(html)[1:] == ["| Free | Free | 5 |", "| Pro | 10 | 5 |", "| Max | 20 | 50 |"]


def test_stacked_headers_merge_and_a_caption_goes_above():
    html = "<caption>Riders</caption><tr><th rowspan=2>Line<th colspan=2>2025<tr><th>Q1<th>Q2<tr><td>A<td>1<td>2"
    assert rows(html) == ["Riders", "| Line | 2025 Q1 | 2025 Q2 |", "| A | 1 | 2 |"]


def test_a_title_row_is_not_the_header():
    assert rows(f"<tr><td colspan=3>Prices{HEAD}<tr><td>Pro<td>1<td>2")[:2] == ["Prices", "| Plan | Seats | GB |"]


def test_pipes_and_paragraphs_stay_in_their_cell():
    assert rows(f"{HEAD}<tr><td>a|b<td><p>1</p><p>2</p><td>3<br>4")[1] == r"| a\|b | 1 2 | 3 4 |"


def test_labelled_rows_get_no_false_header():
    assert rows("<tr><th>Mass<td>5<tr><th>Size<td>7") == ["|  |  |", "| Mass | 5 |", "| Size | 7 |"]


def test_a_layout_table_is_read_as_blocks():
    assert rows(f"<tr><td><h1>Plans</h1><table>{HEAD}<tr><td>Pro<td>1<td>2</table>") == [
        "# Plans",
        "| Plan | Seats | GB |",
        "| Pro | 1 | 2 |",
    ]


def test_absurd_spans_add_no_columns():
    assert rows(f"{HEAD}<tr><td>Pro<td colspan=999999999 rowspan=999999999>any")[1:] == ["| Pro | any | any |"]


def test_spans_that_multiply_the_table_are_refused():
    html = "<tr>" + "<th rowspan=0>a" * 500 + "<tr><td>b" * 500
    assert "merged cells" in refusal(page(f"<p>{PROSE}</p><table>{html}</table>"))


def test_a_long_table_is_whole():
    stored = rows(HEAD + "".join(f"<tr><td>p{number}<td><td>{number}" for number in range(5000)))
    assert (len(stored), stored[-1]) == (5001, "| p4999 |  | 4999 |")
