import os

import pytest

from deepcite.host.hooks.session import MAX_BLOCKS_PER_STEP

PLAN = {
    "intent": {"research_query": "Harbour line ridership", "language": "en-US", "needs_clarification": False},
    "items": [{"id": "Q1", "text": "How many people ride it?"}],
    "searches": [{"item": "Q1", "query": "Harbour line ridership", "lens": "canonical"}],
}


@pytest.fixture
def run(project, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    project.configure(background_search=False)
    return project.init("How many people ride the Harbour line?")


@pytest.fixture
def active(run, hook):
    hook("PreToolUse", tool_input={"command": f"deepcite run resume --run {run.slug} --json"})
    return run


def test_a_headless_stop_is_refused_up_to_a_cap_for_each_step(hook, project, active):
    answers = [hook("Stop") for _ in range(MAX_BLOCKS_PER_STEP + 1)]
    assert [answer and answer["decision"] for answer in answers] == ["block"] * MAX_BLOCKS_PER_STEP + [None]
    assert f"deepcite run resume --run {active.slug}" in answers[0]["reason"]

    hook("PreToolUse", tool_input={"command": f"deepcite run resume --run {active.slug}"})
    assert hook("Stop") is None

    project.write(active.path("plan.json"), PLAN)
    project.must("run", "step", "--run", active.slug, "--done", 1)
    assert "step 2 (sweep)" in hook("Stop")["reason"]


def test_another_session_is_not_held_up(hook, active):
    hook("PreToolUse", session_id="two", tool_input={"command": f"deepcite run status --run {active.slug}"})
    assert hook("Stop", session_id="two") is None
    assert hook("SessionStart", session_id="two", source="compact") is None


def test_an_interactive_session_may_stop(hook, active, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "cli")
    assert hook("Stop") is None


def test_a_session_may_wait_for_its_agents(hook, active):
    assert hook("Stop", background_tasks=[{"status": "running"}]) is None
    assert hook("Stop", background_tasks=[{"status": "completed"}])["decision"] == "block"


def test_a_blocked_run_may_stop(hook, project, active):
    project.call("run", "step", "--run", active.slug, "--block", 1, "--reason", "no network")
    assert hook("Stop") is None


def test_a_run_that_was_deleted_is_forgotten(hook, active):
    active.dir.rename(active.project.root / "gone")
    assert hook("Stop") is None


def test_a_new_run_is_known_from_what_init_printed(hook, project, run):
    printed = project.text("run", "init", "--query", run.question).stdout
    (second,) = {other.slug for other in run.project.runs()} - {run.slug}
    hook(
        "PostToolUse", tool_input={"command": "deepcite run init --query-file q.md"}, tool_response={"stdout": printed}
    )
    assert f"--run {second}`" in hook("SessionStart", source="compact")["additionalContext"]


@pytest.mark.parametrize(
    "command",
    [
        "cd project && python3 /skill/functions/research_run.py step --run={slug} --start 1",
        "/skill/bin/deepcite run resume --agent-dir project/.agent --run '{slug}' | head",
    ],
)
def test_the_run_is_found_from_another_folder(hook, project, run, command):
    hook("PreToolUse", cwd=str(project.root.parent), tool_input={"command": command.format(slug=run.slug)})
    assert "step 1 (decompose)" in hook("SessionStart", cwd="/", source="resume")["additionalContext"]


def test_a_recent_run_that_no_session_claims_is_mentioned_after_compaction(hook, run):
    context = hook("SessionStart", source="compact")["additionalContext"]
    assert "step 1 (decompose)" in context
    assert f"If you were working on it, `deepcite run resume --run {run.slug}`" in context
    assert hook("Stop") is None

    os.utime(run.dir, (0, 0))
    assert hook("SessionStart", source="compact") is None


def test_a_shipped_run_is_forgotten(hook, harbour, isolated, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    hook("PreToolUse", tool_input={"command": f"deepcite run resume --run {harbour.run.slug}"})
    note = isolated / ".cache/deepcite/sessions/one"
    assert note.exists()
    harbour.through(6)
    assert hook("Stop") is None
    assert not note.exists()
    assert hook("SessionStart", source="compact") is None
