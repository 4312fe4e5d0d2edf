import pytest

from support.harbour import QUESTION, Harbour


@pytest.fixture
def attended(project, sites):
    return Harbour(project, sites, human_in_the_loop=True)


def clarify(harbour, *questions):
    return harbour.call("run", "clarify", *(word for question in questions for word in ("--question", question)))


def test_the_run_waits_for_answers_which_then_reach_every_task(attended):
    clarify(attended, "Which years?")
    resumed = attended.resume()
    assert (resumed["status"], resumed["tasks"], "Which years?" in resumed["reason"]) == ("waiting", [], True)
    attended.must("run", "answer", "--text", "Only since it opened")
    assert "Only since it opened" in attended.read(attended.resume()["tasks"][0]["prompt_file"])
    attended.prepare(1)
    attended.must("run", "approve")
    assert "Only since it opened" in attended.read(attended.through(2).resume()["tasks"][0]["prompt_file"])
    assert attended.read("query.md") == QUESTION


def test_three_questions_in_each_of_three_rounds_at_most(attended):
    assert clarify(attended, *"ABCD").code == 1
    for _ in range(3):
        assert clarify(attended, *"ABC").code == 0
        attended.must("run", "answer", "--text", "Yes")
    assert "worldwide, the last three years" in clarify(attended, "A").data["error"]


def test_the_plan_waits_for_approval_and_may_be_edited_first(attended):
    attended.prepare(1)
    assert attended.done(1).code == 1
    assert attended.resume()["status"] == "waiting"
    assert "will use 5 agents" in attended.read("search-plan.md")
    attended.edit("plan.json", "What did the line cost?", "Who paid for it?")
    assert attended.must("run", "approve")["next_step"] == 2
    assert "Who paid for it?" in attended.read("search-plan.md")


def test_a_plan_that_needs_clarification_must_ask(attended):
    attended.plan["intent"]["needs_clarification"] = True
    attended.prepare(1)
    assert "run clarify" in attended.done(1).data["problems"][0]["fix"]


def test_nothing_is_asked_of_someone_who_said_not_to(project, sites):
    harbour = Harbour(project, sites, question=f"{QUESTION} Don't ask me any questions.", human_in_the_loop=True)
    assert "said not to ask" in clarify(harbour, "Which years?").data["error"]


def test_a_headless_session_never_waits(project, sites, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    harbour = Harbour(project, sites, human_in_the_loop=True)
    harbour.plan["intent"]["needs_clarification"] = True
    assert clarify(harbour, "Which years?").code == 1
    assert harbour.through(1).resume()["next_step"] == 2
