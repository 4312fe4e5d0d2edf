import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from deepcite.host.permissions import RULES
from support.claude_client import bare_python_path
from support.project import REPOSITORY, Project

THEIRS = {"model": "opus", "permissions": {"allow": ["Bash(ls *)", "WebFetch"], "deny": ["Read(.env)"]}, "名前": 1}


@pytest.fixture
def project(tmp_path):
    """A project that has never heard of deepcite."""
    return Project(tmp_path / "project")


@pytest.fixture
def home(isolated):
    return Project(isolated)


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def is_enabled(project):
    return project.call("enable", "--check").code == 0


def test_install_merges_and_says_what_it_changed(project, home):
    path = home.write(".claude/settings.json", THEIRS)
    said = project.text("install", "--user").stdout

    allowed = ["Bash(ls *)", "WebFetch", *(rule for rule in RULES["allow"] if rule != "WebFetch")]
    permissions = {"allow": allowed, "deny": ["Read(.env)"], "ask": list(RULES["ask"])}
    assert read(path) == {**THEIRS, "permissions": permissions}
    assert all(part in said for part in ("copied", str(path), "Bash(deepcite run *)", "enabled deepcite"))
    assert is_enabled(project)
    assert files_in(project.root) == {}


def test_a_second_install_changes_nothing(project, home):
    project.must("install")
    before = files_in(home.root)
    assert project.must("install")["changes"] == []
    assert files_in(home.root) == before


@pytest.mark.parametrize("flags", [["--user"], ["--project"], ["--host", "agents"], ["--project", "--rules-only"]])
def test_uninstall_leaves_no_file_behind(project, home, flags):
    project.must("install", *flags)
    assert is_enabled(project)
    project.must("uninstall", *(flag for flag in flags if flag != "--rules-only"))
    assert files_in(home.root) == files_in(project.root) == {}
    assert project.must("uninstall")["changes"] == []


def test_uninstall_keeps_what_was_there_before_and_what_came_after(project, home):
    settings = home.write(".claude/settings.json", THEIRS)
    config = home.write(".config/deepcite/config.json", {"enabled": False, "tavily_api_key": "k"})
    project.must("install")
    project.must("install")
    mine = home.write(".claude/skills/deepcite/steps/my-notes.md", "mine")

    project.must("uninstall")
    assert read(settings) == THEIRS
    assert read(config) == {"enabled": False, "tavily_api_key": "k"}
    assert list(files_in(mine.parents[1])) == ["steps/my-notes.md"]


def test_it_stays_enabled_until_the_last_host_is_uninstalled(project):
    project.must("install")
    project.must("install", "--host", "agents")
    project.must("uninstall")
    assert is_enabled(project)
    project.must("uninstall", "--host", "agents")
    assert not is_enabled(project)


def test_an_upgrade_renews_files_and_drops_what_the_old_version_added(project, home):
    folder = Path(project.must("install")["path"])
    current = files_in(home.root)
    for name in ("SKILL.md", "steps/0-old.md"):
        (folder / name).write_text("old")
    receipt, settings = read(home.root / ".claude/deepcite-install.json"), read(home.root / ".claude/settings.json")
    receipt["files"].append("steps/0-old.md")
    for rules in (receipt["rules"], settings["permissions"]):
        rules["allow"].append("Bash(deepcite old *)")
    home.write(".claude/deepcite-install.json", receipt)
    home.write(".claude/settings.json", json.dumps(settings, indent=2) + "\n")

    assert len(project.must("install")["changes"]) == 3
    assert files_in(home.root) == current


@pytest.mark.parametrize("name", [".claude/settings.json", ".config/deepcite/config.json"])
@pytest.mark.parametrize("content", ['{"model": ', '{\n// mine\n"model": "opus"}', "[]"])
def test_settings_that_do_not_parse_are_refused_before_any_change(project, home, name, content):
    path = home.write(name, content)
    result = project.call("install")
    assert result.code == 2
    assert str(path) in result.data["error"]
    assert files_in(home.root) == {name: content.encode()}


def test_permissions_of_the_wrong_shape_are_refused(project, home):
    home.write(".claude/settings.json", {"permissions": {"allow": "Bash"}})
    assert "lists under allow" in project.call("install").data["error"]


@pytest.mark.parametrize("content", [b"", '{"a": 1}\r\n'.encode("utf-8-sig"), '{"a": 1}'.encode("utf-16")])
def test_settings_as_editors_save_them_are_read(project, home, content):
    path = home.write(".claude/settings.json", content)
    project.must("install", "--rules-only")
    assert read(path).get("a") == (1 if content else None)


def test_linked_and_private_settings_stay_so(project, home, monkeypatch):
    real = home.write("dotfiles/claude.json", THEIRS)
    real.chmod(0o600)
    link = home.root / "moved" / "settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(link.parent))

    project.must("install", "--rules-only")
    assert link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert "WebSearch" in read(real)["permissions"]["allow"]


def test_a_folder_that_install_did_not_make_is_left_alone(project, home):
    home.write(".claude/skills/deepcite/SKILL.md", "my fork")
    assert project.call("install").code == 2
    assert files_in(home.root) == {".claude/skills/deepcite/SKILL.md": b"my fork"}


def test_a_link_to_this_checkout_gets_only_the_settings(project, home):
    link = home.root / ".claude" / "skills" / "deepcite"
    link.parent.mkdir(parents=True)
    link.symlink_to(REPOSITORY)
    project.must("install")
    assert read(home.root / ".claude/deepcite-install.json")["files"] == []
    assert is_enabled(project)


def test_a_receipt_cannot_lead_uninstall_out_of_the_skill(project):
    kept = project.write("kept.txt", "mine")
    project.write(".claude/skills/deepcite/SKILL.md", "")
    project.write(
        ".claude/deepcite-install.json", {"schema": 1, "files": ["../../../kept.txt", str(kept)], "rules": {}}
    )
    project.must("uninstall", "--project")
    assert kept.exists()


def test_a_project_install_commits_no_path_of_this_machine(project):
    project.must("install", "--project")
    committed = {name: data for name, data in files_in(project.root).items() if "/.runtime/" not in name}
    places = [str(place).encode() for place in (project.root, sys.prefix)]
    assert [name for name, data in committed.items() if any(place in data for place in places)] == []


def test_the_copy_for_other_hosts_is_a_valid_skill_and_runs_on_its_own(project, home, monkeypatch):
    folder = Path(project.must("install", "--host", "agents")["path"])
    assert folder == home.root / ".agents" / "skills" / "deepcite"
    assert not (home.root / ".claude").exists()
    validator = shutil.which("agentskills", path=Path(sys.executable).parent)
    assert subprocess.run([validator, "validate", folder]).returncode == 0

    monkeypatch.setenv("PATH", bare_python_path(home.root / "tools"))
    result = subprocess.run([folder / "bin" / "deepcite", "enable", "--check"], capture_output=True, cwd=project.root)
    assert (result.stdout, result.stderr) == (b"deepcite is enabled\n", b"")


@pytest.mark.parametrize(
    ("of_project", "of_user", "code"),
    [(None, None, 1), (None, True, 0), (False, True, 1), (True, False, 0), ("true", None, 0), ("maybe", True, 2)],
)
def test_the_project_decides_before_the_user(project, home, of_project, of_user, code):
    project.configure(enabled=of_project)
    home.write(".config/deepcite/config.json", {"enabled": of_user})
    result = project.text("enable", "--check")
    assert result.code == code
    assert ("`deepcite enable` turns it on" in result.stdout) == (code == 1)


def test_enable_leaves_other_keys_alone(project):
    path = project.write(".agent/.nav-config.json", {"version": "5", "deep_research": {"max_sources": 9}})
    project.must("enable")
    assert read(path) == {"version": "5", "deep_research": {"max_sources": 9, "enabled": True}}
    project.must("enable", "--off")
    assert read(path) == {"version": "5", "deep_research": {"max_sources": 9, "enabled": False}}


@pytest.mark.parametrize("arguments", [("install", "--user", "--project"), ("enable", "--check", "--off")])
def test_flags_that_contradict_are_refused(project, arguments):
    assert "not both" in project.call(*arguments).data["error"]


@pytest.mark.parametrize(
    "content",
    [
        '{\n  "permissions": {\n    "allow": [],\n    "deny": [],\n    "ask": []\n  }\n}',
        '{\n    "permissions": {}\n}\n',
        '{\r\n\t"name": "é \\ud83d"\r\n}\r\n',
    ],
)
def test_uninstall_gives_back_the_settings_byte_for_byte(project, home, content):
    path = home.write(".claude/settings.json", content.encode())
    for command in (["install", "--rules-only"], ["install", "--rules-only"], ["uninstall"]):
        project.must(*command)
    assert path.read_bytes() == content.encode()


def test_a_committed_copy_survives_the_projects_git_settings(project, tmp_path):
    def git(*arguments):
        person = ("-c", "user.name=A", "-c", "user.email=a@example.org")
        subprocess.run(["git", *person, *arguments], cwd=project.root, check=True, capture_output=True)

    project.write(".gitignore", "bin/\n*.lock\ndata/\nruns/\n")
    folder = Path(project.must("install", "--project")["path"])
    git("init")
    git("add", "--all")
    git("commit", "--message", "Add deepcite")
    git("clone", "--config", "core.autocrlf=true", ".", tmp_path / "theirs")

    theirs = tmp_path / "theirs" / folder.relative_to(project.root)
    shutil.rmtree(folder / ".runtime")
    assert files_in(theirs) == files_in(folder)
    assert all(os.access(theirs / name, os.X_OK) for name in ("bin/deepcite", "functions/ship_gate.py"))


def test_the_copy_for_one_host_installs_all_of_it_for_another(project, home):
    launcher = Path(project.must("install", "--host", "agents")["path"]) / "bin" / "deepcite"
    subprocess.run([launcher, "install"], cwd=project.root, check=True, capture_output=True)
    assert (home.root / ".claude/skills/deepcite/hooks/hooks.json").exists()
    assert project.must("install")["changes"] == []


def test_a_project_install_never_lands_in_the_users_own_settings(home):
    home.configure()
    below = Project(home.root / "code")
    assert "--agent-dir .agent" in below.call("install", "--project").data["error"]
    assert not (home.root / ".claude").exists()
    below.must("install", "--project", "--rules-only", "--agent-dir", ".agent")
    assert (below.root / ".claude/settings.json").exists()


def test_install_says_when_the_users_settings_win_over_it(project, home):
    home.write(".claude/settings.json", {"permissions": {"ask": ["Bash"]}, "disableAllHooks": True})
    said = project.text("install", "--rules-only").stdout
    assert "Bash in permissions.ask" in said
    assert "disableAllHooks" in said
