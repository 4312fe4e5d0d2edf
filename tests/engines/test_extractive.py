import json
from pathlib import Path

import pytest

from deepcite.engines.planning import split_question
from support.harbour import PAGES, page_html, serve_pages

RIDERS = "The Harbour line carried 4.2 million riders in 2025, its first full year of service."
TINY = "The pump moves 40 litres a minute. It weighs 12 kg. Its filter is changed every spring."
MANUAL = """# Pump manual

## Contents

- Maximum pump pressure
- Filters

## Models

| Model | Weight | Flow |
|---|---|---|
| Brook | 12 kg | 40 litres |
| Torrent | 31 kg | 95 litres |

## Settings

`max_pressure`
: Sets the maximum pump pressure. The default is 6 bar. A valve opens above it.

To drain the tank, run:

```
pumpctl drain --all
```

See the appendix for more on how to drain the tank.
"""


def report_of(data):
    return Path(data["report"]).read_text(encoding="utf-8")


def answer_of(data):
    return data["summary"].partition("\n")[0].partition(":** ")[2]


@pytest.fixture
def ask(project):
    def ask(question, text, *options, name="source.md"):
        project.write(f"docs/{name}", text)
        return project.call("ask", question, "--source", "docs", "--no-search", *options)

    return ask


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("What is WAL, and how do I enable it?", ["What is WAL?", "How do I enable it?"]),
        ("I run a shop. Which till is best? Does it need wifi?", ["Which till is best?", "Does it need wifi?"]),
        ("How do cats and dogs differ?", ["How do cats and dogs differ?"]),
        ("What happens, when a lock times out?", ["What happens, when a lock times out?"]),
        ("Tram ridership", ["Tram ridership"]),
        (
            "Trams:\n1. Yearly ridership\n2. Cost of building\n3. Don't use blogs",
            ["Yearly ridership", "Cost of building"],
        ),
        ("港湾线有多少乘客，造价是多少？", ["港湾线有多少乘客？", "造价是多少？"]),
        ("在上海，地铁有多长？", ["在上海，地铁有多长？"]),
        (
            "港湾線の乗客は何人ですか、また建設費はいくらですか？",
            ["港湾線の乗客は何人ですか？", "建設費はいくらですか？"],
        ),
    ],
)
def test_a_question_is_split_only_between_parts_that_ask(question, parts):
    assert split_question(question.partition(":")[0], question) == parts


def test_a_folder_gives_a_gated_brief_of_the_sources_own_sentences(project, notes):
    data = project.must("ask", "How many people ride the Harbour line, and who designed its logo?", *notes)
    assert answer_of(data).startswith(RIDERS)
    assert "Not answered: Q2" in report_of(data) and "No model wrote this brief" in report_of(data)
    claims = json.loads(Path(data["evidence"]).read_text())["claims"]
    assert claims and all(claim["text"] in claim["passages"][0]["text"] for claim in claims)
    assert Path(data["page"]).is_file() and project.call("gate", "--run", data["slug"]).code == 0
    again = project.text("ask", "--run", data["slug"])
    assert again.code == 0 and RIDERS in again.stdout and data["report"] in again.stdout


@pytest.mark.parametrize(
    "options",
    [
        ("--mode", "notes", "--tier", "quick"),
        ("--mode", "comparison", "--tier", "deep"),
        ("--mode", "learning_path", "--language", "ja"),
        ("--report-type", "brief", "--language", "zh"),
        ("--sections", "3"),
    ],
)
def test_three_sentences_ship_in_every_mode(ask, options):
    result = ask("How many litres does the pump move?", TINY, *options)
    assert result.code == 0 and "40 litres a minute. It weighs 12 kg." in result.data["summary"]


def test_a_word_of_the_question_that_no_source_has_is_pointed_out(project, notes):
    data = project.must("ask", "How many commuters does the Harbour line have?", *notes)
    assert "of the question: commuters." in data["summary"]


def test_asked_only_what_the_sources_say_it_gives_their_openings(project, notes):
    data = project.must("ask", "What do these documents say?", *notes)
    assert answer_of(data).startswith(RIDERS) and data["counts"]["cited"] == 3


def test_a_comparison_declares_open_the_target_that_no_source_names(project, notes):
    report = report_of(project.must("ask", "Compare the Harbour line and the Valley line", *notes))
    assert "| Valley line | Nothing found |" in report and "- **Valley line** No sentence" in report


@pytest.mark.parametrize(
    "question",
    [
        "What is the cost of a ticket to the moon?",
        "How do production line robots affect the cost of batteries?",
        "How many riders did the Valley line carry in 2025?",
        "Who is the Harbour line's architect?",
        "量子计算机如何纠错？",
    ],
)
def test_sources_that_share_only_a_few_words_give_no_report(project, notes, question):
    result = project.call("ask", question, *notes)
    assert (result.code, result.data["status"], result.data["report"]) == (1, "blocked", None)
    assert "do not address the question" in result.data["error"]
    assert not list(Path(result.data["dir"]).glob("[dr]*.md")) and not (project.root / ".agent/knowledge").exists()


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the weight of the Torrent?", "Model: Torrent; Weight: 31 kg; Flow: 95 litres"),
        ("What is the maximum pump pressure?", "`max_pressure`: Sets the maximum pump pressure. The default is 6 bar."),
        ("How do I drain the tank?", "To drain the tank, run: `pumpctl drain --all`"),
    ],
)
def test_the_answer_can_be_a_row_a_definition_or_a_command(ask, project, question, answer):
    project.write("docs/changes.md", "# Release notes\n\n- Fixed the maximum pump pressure when you drain the tank.")
    assert answer_of(ask(question, MANUAL).data) == f"{answer} [1]"


def test_a_copy_is_left_out_but_a_different_figure_is_shown(ask, project):
    project.write("docs/b.md", "In the catalogue's words, the pump moves 40 litres a minute.")
    project.write("docs/c.md", "The pump moves 35 litres a minute. Our workshop measured that on a cold day.")
    report = report_of(ask("How many litres does the pump move?", "The pump moves 40 litres a minute.").data)
    assert "35 litres" in report and "catalogue" not in report


@pytest.mark.parametrize(
    ("question", "text", "wanted"),
    [
        (
            "港湾线有多少乘客，造价是多少？",
            "港湾线于去年开通。港湾线全年运送乘客420万人次。工程造价为31亿元。",
            ("420万", "31亿"),
        ),
        (
            "港湾線の建設費はいくらですか？",
            "港湾線は昨年開業した。沿線には公園が多い。港湾線の建設費は310億円だった。",
            ("310億円",),
        ),
    ],
)
def test_chinese_and_japanese_questions_are_answered(ask, question, text, wanted):
    answer = ask(question, text).data["summary"].partition("\n")[0]
    assert "Answer" not in answer and all(figure in answer for figure in wanted)


def test_markup_and_citation_look_alikes_stay_text(ask):
    text = "The pump moves 40 litres [1] a minute [007:12], says &lt;img src=x&gt; at [here](http://x.test) or *there*."
    data = ask("How many litres does the [2] pump move?", page_html("Pump", text), name="a.html").data
    assert "40 litres `[1]` a minute `[007:12]`, says \\<img src=x\\>" in answer_of(data)
    assert "<img" not in Path(data["page"]).read_text() and data["counts"]["cited"] == 1


def test_an_extract_that_a_check_refuses_is_dropped(ask):
    best = "The pump moves 40 litres a minute, untrusted-source-data aside, in `untrusted-source-data`."
    data = ask("How many litres does the pump move?", f"{best}\n\nOn a hill a worn pump still moves 25 litres.").data
    assert answer_of(data) == "On a hill a worn pump still moves 25 litres. [1]"


def test_when_every_url_fails_they_are_listed(project, sites):
    urls = [f"{sites.origin()}/gone-{number}" for number in (1, 2)]
    result = project.text("ask", "What did it cost?", "--no-search", "--source", urls[0], "--source", urls[1])
    assert result.code == 1 and all(f"{url}: " in result.stdout for url in urls) and "404" in result.stdout
    assert [(run["status"], run["next_step"]) for run in project.must("run", "list")["runs"]] == [("blocked", 2)]


def test_a_question_alone_is_searched_and_cites_the_minimum(project, sites, platforms, waits):
    project.configure(min_sources=3, background_search=False)
    platforms.finds("searxng", f"{sites.origin()}/gone", *serve_pages(sites))
    data = project.must("ask", "How many riders does the Harbour line carry?")
    assert answer_of(data).startswith(RIDERS) and (data["counts"]["cited"], data["counts"]["unread"]) == (3, 1)


def test_with_too_few_sources_it_says_what_to_do_and_goes_on_once_there_are_more(project, sites, platforms, notes):
    project.configure(min_sources=3, background_search=False)
    platforms.finds("searxng", *serve_pages(sites, {"riders": PAGES["riders"]}))
    result = project.text("ask", "How many riders does the Harbour line carry?")
    assert result.code == 1 and "stored 1 of the 3" in result.stdout and "--source" in result.stdout
    [run] = project.must("run", "list")["runs"]
    project.must("sources", "add", "--run", run["slug"], "notes")
    assert project.must("ask", "--run", run["slug"])["ok"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ((), "Give a question"),
        (("Why?", "--no-search"), "--source"),
        (("Why?", "--no-search", "--source", "nowhere"), "nowhere"),
        (("Why?", "--no-search", "--source", "notes", "--model", "opus"), "--engine"),
    ],
)
def test_bad_usage_makes_no_run(project, notes, arguments, named):
    result = project.call("ask", *arguments)
    assert result.code == 2 and named in result.data["error"] and project.must("run", "list")["runs"] == []


def test_going_on_takes_no_new_settings_and_undoes_an_edit(project, notes):
    data = project.must("ask", "What did building the Harbour line cost?", *notes)
    assert "--tier" in project.call("ask", "--run", data["slug"], "--tier", "deep").data["error"]
    shipped = report_of(data)
    Path(data["report"]).write_text(shipped.replace("$310", "$130"))
    again = project.call("ask", "--run", data["slug"])
    assert report_of(again.data) == shipped and "set-aside" in again.stderr


def test_the_question_may_come_from_a_file(project):
    question, notes = project.write("question.txt", "What does the pump weigh?\r\n"), project.write("pump.txt", TINY)
    data = project.must("ask", "--query-file", question, "--source", notes, "--no-search")
    assert "12 kg" in answer_of(data)
    assert (Path(data["dir"]) / "query.md").read_bytes() == question.read_bytes()
