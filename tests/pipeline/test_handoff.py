import pytest

from support.harbour import Harbour

FINDINGS = {"findings": [{"type": "learning", "text": "Trams carry more riders than buses."}]}


@pytest.fixture
def offered(project, sites):
    (project.root / ".hyperresearch").mkdir()
    return Harbour(project, sites)


def test_the_handoff_is_offered_and_can_be_declined_or_overridden(offered):
    assert "/hyperresearch" in offered.resume()["instructions"]
    assert offered.project.must("run", "init", "--query", "Why?")["backend"] == "hyperresearch"
    assert offered.project.must("run", "init", "--query", "Why?", "--backend", "native")["backend"] == "native"
    assert offered.through(6).must("run", "status")["imported"] is False


@pytest.mark.parametrize("command", [("import",), ("step", "--start", 6), ("step", "--skip", 1, "--reason", "handoff")])
def test_an_imported_report_is_ingested_as_unchecked(offered, command):
    offered.project.write("research/notes/final_report_trams.md", "# Trams\n\nThey carry 40% more [[note-1]].\n")
    offered.must("run", *command)
    assert [row["status"] for row in offered.must("run", "status")["steps"]] == ["skipped"] * 5 + ["pending"]
    assert offered.done(6).code == 1
    offered.write(offered.resume()["tasks"][0]["output"], FINDINGS)
    assert offered.done(6).data["status"] == "shipped"
    assert "They carry 40% more" in offered.read("report.md")
    gate = offered.must("gate")
    assert ({check["status"] for check in gate["checks"]}, "unchecked" in gate["notes"][0]) == ({"skip"}, True)
    for name in ("knowledge/graph.json", "research/README.md"):
        assert "imported" in (offered.project.root / ".agent" / name).read_text()


def test_without_a_final_report_nothing_is_skipped(offered):
    assert "no final_report" in offered.call("run", "import").data["error"]
    assert offered.resume()["next_step"] == 1


def test_a_native_run_cannot_pass_itself_off_as_imported(harbour):
    report = harbour.project.write("mine.md", "# Mine")
    assert harbour.call("run", "import", "--file", report).code == 1
