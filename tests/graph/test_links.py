import pytest

from support.harbour import Harbour
from support.knowledge import edit_page, snapshot, statuses
from support.pages import exported
from support.project import Project


def test_the_agent_folder_may_be_a_link(tmp_path, sites):
    project = Project(tmp_path / "project")
    (project.root / ".agent").symlink_to(Project(tmp_path / "elsewhere").root)
    harbour = Harbour(project, sites).through(6)
    edit_page(sites, "riders", "4.2", "3.9")
    assert harbour.call("recheck").code == 1
    assert statuses(project)["mem-001"] == "stale"
    assert exported(harbour).is_file()
    assert harbour.call("graph", "ingest").code == 0
    assert project.call("graph", "export", "-o", harbour.run.path("report.md")).code == 2
    assert harbour.call("gate").code == 0


@pytest.mark.parametrize(
    ("link", "target"), [("knowledge", ""), ("knowledge/graph.json", "own.json"), ("knowledge/memories", "")]
)
def test_a_link_below_it_is_refused(tmp_path, project, harbour, link, target):
    outside = Project(tmp_path / "outside")
    outside.write("own.json", {"mine": True})
    before, path = snapshot(outside.root), harbour.through(5).project.root / ".agent" / link
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(outside.root / target)
    result = harbour.call("graph", "ingest")
    assert (result.code, "is a symbolic link" in result.data["error"]) == (2, True)
    assert snapshot(outside.root) == before
    path.unlink()
    assert harbour.done(6).code == 0
