from pathlib import Path

from deepcite.host import checkup
from support.platforms import Platforms


def checks(project, *flags):
    return {check["name"]: check for check in project.call("doctor", *flags).data["checks"]}


def test_a_new_machine_is_told_to_install_and_is_then_content(project):
    before = checks(project)
    assert (before["skill"]["status"], before["skill"]["fix"]) == ("warn", "deepcite install --user")
    assert "WebSearch" in before["permission-rules"]["message"]
    assert project.call("doctor").code == 0

    project.must("install")
    after = checks(project)
    assert [after[name]["status"] for name in ("dependencies", "skill", "permission-rules", "enabled")] == ["pass"] * 4


def test_an_installed_copy_of_another_version_is_noticed(project):
    folder = Path(project.must("install", "--project", "--host", "agents")["path"])
    (folder / "SKILL.md").write_text("older")
    assert checks(project)["skill"]["fix"] == "deepcite install --project --host agents"


def test_a_plugin_install_is_offered_the_rules_alone(project):
    project.write(".claude/settings.local.json", {"enabledPlugins": {"deepcite@deepcite": True}})
    found = checks(project)
    assert found["skill"]["status"] == "pass"
    assert found["permission-rules"]["fix"] == "deepcite install --user --rules-only"


def test_a_bad_setting_fails_and_the_other_checks_still_run(project):
    project.configure(max_sources="many")
    result = project.text("doctor")
    assert result.code == 1
    assert "FAIL settings: deep_research.max_sources" in result.stdout
    assert "PASS full-text-search" in result.stdout


def test_a_missing_dependency_is_named(project, tmp_path, monkeypatch):
    asked = "    # via\n    #   other\n    #   deepcite (pyproject.toml)\n"
    (tmp_path / "requirements.lock").write_text(f"indirect==1\n    # via click\nabsent==1\n{asked}click==8\n{asked}")
    monkeypatch.setattr(checkup, "SKILL_DIR", tmp_path)
    assert checks(project)["dependencies"]["message"].endswith("lacks absent")


def test_platforms_are_asked_only_with_live(project, sites, monkeypatch):
    platforms = Platforms(sites, monkeypatch)
    platforms.all_fail()
    platforms.finds("searxng", "https://example.org/a")
    assert checks(project)["search: searxng"]["status"] == "skip"
    assert sites.requests == []

    live = checks(project, "--live")
    assert [live[f"search: {name}"]["status"] for name in ("searxng", "openalex", "tavily")] == ["pass", "warn", "skip"]
    assert "TAVILY_API_KEY" in live["search: tavily"]["message"]
