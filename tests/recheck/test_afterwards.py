"""Where a recheck's result shows up later: on the page, and in a follow-up."""

import pytest

from support.harbour import Harbour
from support.knowledge import FARE_CUT, RIDERS, edit_page, second_run, statuses
from support.pages import exported, texts, tree, uses_of, verdicts_of


@pytest.fixture
def outdated(harbour, sites):
    harbour.through(6)
    edit_page(sites, "riders", "4.2 million", "3.9 million &lt;img src=x&gt;")
    assert harbour.call("recheck").code == 1
    return harbour


def planners_prompt(project, followed):
    run = project.init("What about the airport?", "--follow-up", followed.slug)
    return followed.read(project.must("run", "resume", "--run", run.slug)["tasks"][0]["prompt_file"])


def test_the_page_names_the_changed_claims_until_they_hold_again(outdated, sites):
    page = tree(exported(outdated))
    links, citations = page.select(".banner.changed a"), page.select(".cite.changed")
    assert [link["href"] for link in links] == ["#at-c1", "#at-c8"]
    assert all(page.select(link["href"]) for link in links)
    assert verdicts_of(page, citations[0])[-1] == "Changed since"
    assert "Source 1 now reads: The Harbour line carried 3.9" in texts(uses_of(page, citations[0])[0], "p")[0]
    assert (page.body["data-state"], page.select("img")) == ("passed", [])

    edit_page(sites, "riders", "six", "ten")
    outdated.must("recheck")
    assert not tree(exported(outdated)).select(".banner, .changed")


def test_a_claim_that_is_repeated_is_named_once(harbour, sites):
    harbour.draft = harbour.draft.replace(
        "## Key", "The Harbour line carried 4.2 million riders in 2025 [001:1].\n\n## Key"
    )
    harbour.through(6)
    edit_page(sites, "riders", "4.2", "3.9")
    harbour.call("recheck")
    page = tree(exported(harbour))
    assert (len(page.select(".banner.changed a")), len(page.select(".cite.changed"))) == (2, 4)
    assert len(texts(uses_of(page, page.select_one(".cite"))[0], "p")) == 1


@pytest.mark.parametrize("damage", ["{", '{"schema": 1, "claims": [3]}'])
def test_a_damaged_result_does_not_stop_the_page(outdated, damage):
    outdated.write("recheck.json", damage)
    assert not tree(exported(outdated)).select(".changed")


def test_a_follow_up_on_another_subject_is_told_what_is_stale(project, outdated):
    prompt = planners_prompt(project, outdated)
    assert f"- [stale] {RIDERS}\n- [current] {FARE_CUT}" in prompt
    assert f"changed since {outdated.slug} read them: 001." in prompt


def test_the_findings_of_an_unshipped_run_are_unchecked_leads(project, sites):
    assert f"- [unchecked] {RIDERS}" in planners_prompt(project, Harbour(project, sites).through(3))


def test_a_new_finding_on_outdated_words_starts_stale(project, sites, outdated):
    follow_up = second_run(project, sites, "--follow-up", outdated.slug)
    follow_up.draft = follow_up.draft.replace(
        "- (pitfall)", "- (learning) In 2025 the Harbour line carried 4.2 million riders [001:1].\n- (pitfall)"
    )
    follow_up.through(6)
    assert statuses(project) == {"mem-001": "stale", "mem-002": "current", "mem-003": "stale"}
