"""Briefs from a few everyday notes, for questions in everyday words."""

from pathlib import Path

import pytest

from deepcite.engines.extractive import engine
from deepcite.engines.extractive.asked import BULK_CHARS
from support.harbour import page_html

NOTES = {
    "staff.md": """# Staff

## Holidays

Everyone gets 28 days of paid leave a year.

## Expenses

Submit receipts to Priya within 30 days.

## Action items

- Tom renews the certificate
- Ingrid orders monitors

## Questions

I deleted many photos but the disk is still full. Is that a bug?

Removed files wait in the bin for a week.
""",
    "deploy.md": """# Deploying the shop

We deploy on Tuesdays, in the morning.

Owner: Ingrid

## Steps

1. Merge the branch
2. Run `make release`

## Rollback

```sh
if git revert HEAD; then
    make release
fi
```

## Plans

| | Free | Pro |
|---|---|---|
| Price | $0 | $29 |
| Seats | 1 | 10 |

## Terms

The order ledger guard (OLG) was costly to write.

order ledger guard
: A lock that lets one till write at a time.
""",
    "入职.md": """# 入职指南

## 假期

每位员工每年有15天带薪年假。请假须提前一周提交申请。

## 报销

发票须在30天内交给财务部。出差期间餐费每天上限为200元。

## 恢复

执行 `make rollback` 即可回到上一个版本。
""",
}


@pytest.fixture
def ask(project):
    for name, text in NOTES.items():
        project.write(f"notes/{name}", text)
    return lambda question, call=project.call: call("ask", question, "--source", "notes", "--no-search")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many vacation days do I get?", "28 days"),
        ("How do I claim expenses?", "Submit receipts"),
        ("What are the action items?", "Action items: Tom renews the certificate; Ingrid orders monitors."),
        ("Why is the disk still full after I deleted photos?", "Removed files wait"),
        ("Which days do we deploy?", "Tuesdays"),
        ("Who is in charge of the shop?", "Owner: Ingrid"),
        ("How do I deploy the shop?", "Merge the branch; Run `make release`."),
        ("How much does the Pro plan cost?", "Pro: $29"),
        ("What is the OLG?", "A lock that lets"),
        ("年假有几天？", "15天"),
        ("请假要提前多久？", "一周"),
        ("出差吃饭能报销多少？", "200元"),
        ("怎么恢复？", "make rollback"),
    ],
)
def test_the_answer_is_found_in_other_words_or_under_its_heading(ask, question, answer):
    assert answer in ask(question).data["summary"].partition("\n")[0]


@pytest.mark.parametrize(
    "question", ["How do I deploy a parachute?", "What does the with statement do?", "员工的工资是多少？"]
)
def test_a_heading_in_common_is_no_answer(ask, question):
    result = ask(question)
    assert result.code == 1 and "do not address the question" in result.data["error"]


def test_code_keeps_its_lines(ask):
    data = ask("How do I roll back?").data
    assert data["summary"].startswith(
        "**Answer:** Rollback: [1]\n```\nif git revert HEAD; then\n    make release\nfi\n```"
    )
    assert "`if git revert HEAD; then` ↵ `make release` ↵ `fi`" in Path(data["report"]).read_text(encoding="utf-8")


def test_the_summary_is_printed_with_its_sources(ask, project):
    assert "\n[1] Staff: notes/staff.md\n" in ask("How do I claim expenses?", project.text).stdout


def test_the_markup_that_a_page_was_made_from_is_not_cited_beside_it(ask, project):
    project.write("notes/api/pump.html", page_html("Pump", "The pump moves 40 litres a minute, on level ground."))
    project.write("notes/_sources/api/pump.rst.txt", "On a hill, :func:`lift` has the pump move 25 litres a minute.")
    project.write("notes/_sources/valve.rst.txt", "The valve opens at a pressure of 6 bar.")
    assert ask("How many litres does the pump move?").data["counts"]["cited"] == 1
    assert "6 bar" in ask("At what pressure does the valve open?").data["summary"]


def test_in_a_large_folder_a_chance_meeting_of_words_is_no_answer(ask, project):
    project.write("notes/locks.md", "# Locks\n\nThe till will pick a lock before it writes to the ledger.")
    assert ask("Can I pick a lock on a door?").code == 0
    project.write(
        "notes/bulk.md", "The shop sells tea, and coffee too.\n\n" * (BULK_CHARS // 30) + "Guests pick cups. " * 50
    )
    assert ask("Can I pick a lock on a door?").code == 1


def test_no_draft_is_written_before_one_passes(ask, monkeypatch):
    written, write = [], engine.write_text
    monkeypatch.setattr(engine, "write_text", lambda path, text: (written.append(text), write(path, text)))
    assert ask("What are the action items?").code == 0 and len(written) == 1


def test_an_item_that_says_it_stays_on_the_earlier_subject(ask, project):
    project.write("notes/tills.md", "# Tills\n\nOne downside is the price of paper rolls.")
    summary = ask("Which days do we deploy the shop, and what are its downsides?").data["summary"]
    assert "Not answered: Q2" in summary.replace("**", "") and "paper" not in summary


def test_the_letter_of_a_term_counts(ask, project):
    project.write(
        "notes/a.md", "# Trees\n\nA tree is a plant with a trunk.\n\n## Indexes\n\nSorted keys live in a B-tree."
    )
    assert ask("Explain B-trees").data["summary"].startswith("**Answer:** Sorted keys")


def test_a_settings_own_entry_beats_one_that_mentions_it(ask, project):
    project.write(
        "notes/settings.md",
        "# Settings\n\n`max_tills`\n: Limits how many can connect. The default is typically 100, but may be less.\n\n"
        "`spare_slots`\n: Keeps some free.\n\nThe default value is three tills. The value must be under `max_tills`.",
    )
    assert "100" in ask("What is the default value of max_tills?").data["summary"].partition("\n")[0]


def test_in_a_large_folder_a_question_of_little_words_needs_its_own_heading(ask, project):
    project.write("notes/bulk.md", "The shop sells tea, and coffee too.\n\n" * (BULK_CHARS // 30))
    project.write("notes/if.md", "# The if statement\n\nThe `if` statement picks one of several blocks.")
    assert ask("What does the with statement do?").code == 1
    assert "picks one" in ask("What does the if statement do?").data["summary"]
