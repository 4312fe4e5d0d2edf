"""Relative links, and the places that they may not reach."""

import pytest

from support.audits import RIDERS, WRONG, verdicts
from support.harbour import PAGES

TEXT = PAGES["riders"][1]


@pytest.mark.parametrize("link", ["../data/my%20notes.md#riders", "/data/my%20notes.md", "<../data/my notes.md>"])
def test_a_file_in_the_project_is_checked(project, link):
    project.write("data/my notes.md", TEXT)
    report = project.write("docs/report.md", f"{RIDERS} ([notes]({link})).\n\n{WRONG} ([notes]({link})).")
    result = project.call("audit", report, "--offline")
    assert verdicts(result) == [(1, "matched"), (3, "mismatch")]
    assert result.data["sources"][0]["url"] == "data/my notes.md"


@pytest.mark.parametrize(
    ("link", "reason"),
    [
        ("../outside.md", "outside the project"),
        ("%2e%2e/outside.md", "outside the project"),
        ("way-out.md", "outside the project"),
        (".env", "hidden"),
        (".private/notes.md", "hidden"),
        ("way-in.md", "hidden"),
        ("report.md", "no evidence for itself"),
        ("gone.md", "exist"),
        ("data/", "not a regular file"),
        ("x" * 300 + ".md", "cannot be read"),
    ],
)
def test_a_file_that_is_not_read(project, link, reason):
    for name in ("../outside.md", ".env", ".private/notes.md", "data/notes.md"):
        project.write(name, f"{TEXT} The password is swordfish.")
    (project.root / "way-out.md").symlink_to(project.root.parent / "outside.md")
    (project.root / "way-in.md").symlink_to(project.root / ".env")
    result = project.call("audit", project.write("report.md", f"{RIDERS} ([notes]({link}))."), "--lock", "a.lock")
    assert verdicts(result) == [(1, "unchecked")]
    assert reason in result.data["sources"][0]["unreachable"]
    assert "swordfish" not in result.stdout + (project.root / "a.lock").read_text()


def test_an_absolute_path_counts_from_the_project(project):
    outside = project.write("../outside.md", TEXT).resolve()
    report = project.write("report.md", f"{RIDERS} ([notes]({outside.as_posix()})).")
    assert verdicts(project.call("audit", report)) == [(1, "unchecked")]
