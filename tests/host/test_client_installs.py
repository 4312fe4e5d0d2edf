"""Each way to install, as the real client sees it."""

import shutil

import pytest

from support.model_api import bash, tool
from support.project import REPOSITORY

AGENTS = {f"deepcite:deep-research-{role}" for role in ("fetcher", "writer", "critic", "patcher")}


@pytest.fixture
def clone(tmp_path):
    left_out = shutil.ignore_patterns(".git", ".venv", ".runtime", ".ci", ".*_cache", "tests")
    return shutil.copytree(REPOSITORY, tmp_path / "a clone", ignore=left_out)


def assert_it_all_works(claude, *options, command="/deepcite"):
    """The skill loads, its hook runs, and both the session and one of our agents can call `deepcite` unprompted."""
    seen = {}

    def orchestrator(turn):
        seen["prompt"] = turn.text
        seen["own"] = (yield bash("deepcite enable --check")).result.text
        fetcher = "deepcite:deep-research-fetcher"
        yield tool("Agent", description="Look", prompt="List the runs.", subagent_type=fetcher, run_in_background=False)

    def agent(turn):
        seen["agent"] = (yield bash("deepcite run list")).result.text

    claude.api.play(orchestrator)
    claude.api.play(agent, when="List the runs.")
    session = claude.say(f"{command} Why?", *options)

    assert session.denials == []
    assert set(session.init["agents"]) >= AGENTS
    assert "deepcite enable --check" in seen["prompt"]
    assert f".inbox/{session.id}.md" in seen["prompt"]
    assert (seen["own"], seen["agent"]) == ("deepcite is enabled", "No runs yet.")


def test_for_the_user(claude, project):
    project.must("install", "--user")
    del claude.variables["DEEPCITE_PYTHON"]
    assert_it_all_works(claude)

    project.must("uninstall", "--user")
    claude.api.play(lambda turn: (yield "Hello"))
    init = claude.say("Hello").init
    assert [name for name in init["agents"] + init["slash_commands"] if "deepcite" in name] == []


def test_for_the_project(claude, project):
    project.must("install", "--project")
    claude.trust(project.root)
    del claude.variables["DEEPCITE_PYTHON"]
    assert_it_all_works(claude)


def test_as_a_plugin_folder(claude, project, clone):
    project.must("install", "--rules-only")
    assert_it_all_works(claude, "--plugin-dir", clone, command="/deepcite:deepcite")


def test_from_a_clone_as_marketplace(claude, project, clone):
    claude.command("plugin", "marketplace", "add", clone)
    claude.command("plugin", "install", "deepcite@deepcite")
    project.must("install", "--rules-only")
    assert_it_all_works(claude)
    assert "PASS skill: the plugin deepcite@deepcite" in project.text("doctor").stdout


@pytest.mark.parametrize("manifest", ["plugin.json", "marketplace.json"])
def test_the_manifests_validate(claude, clone, manifest):
    assert "Validation passed" in claude.command("plugin", "validate", clone / ".claude-plugin" / manifest)
