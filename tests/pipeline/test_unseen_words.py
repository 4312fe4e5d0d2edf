"""No patch may lend a verdict to words that the critic never saw, or take a refuted claim out of its sight."""

import pytest

from support.harbour import critique_for

REFUTED = "A temporary fare cut explains much of the early growth [003:1]."


def test_a_critique_written_before_a_patch_is_not_sealed_after_it(harbour):
    harbour.through(3).prepare(4)
    harbour.patch(REFUTED, REFUTED.replace("much", "little"))
    assert harbour.done(4).data["error"] == "critic.json has not been written"
    assert harbour.run.path("set-aside/1/findings/critic.json").exists()


def test_nor_is_a_second_review(harbour):
    harbour.critique = critique_for(harbour.through(3).claims, (), c3="contradicted")
    harbour.patch_file = {"hunks": [{"finding": "c3", "old": REFUTED, "new": REFUTED.replace("much", "some")}]}
    harbour.through(5).write("findings/review.json", {"verdicts": [{"claim": "c3", "verdict": "supported"}]})
    harbour.patch("explains some", "explains all")
    assert harbour.done(6).code == 1
    assert [task["role"] for task in harbour.resume()["tasks"]] == ["critic"]


@pytest.mark.parametrize(
    ("new", "code"),
    [("A temporary fare cut explains most of the early growth.", 1), ("One year is too short to judge by.", 0)],
)
def test_a_refuted_claim_cannot_stay_by_losing_its_citation(harbour, new, code):
    harbour.critique = critique_for(harbour.through(3).claims, (), c3="contradicted")
    harbour.through(4).write("patch.json", {"hunks": [{"finding": "c3", "old": REFUTED, "new": new}]})
    result = harbour.done(5)
    assert (result.code, "reworded without its citation" in result.stdout) == (code, bool(code))


def test_an_unreadable_patch_file_is_bad_input(harbour):
    path = harbour.project.write("fix.json", '{"hunks": [')
    assert harbour.through(3).call("run", "patch", "--file", path).code == 2
