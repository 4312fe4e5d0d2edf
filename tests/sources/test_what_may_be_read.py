import tempfile

import pytest

from support.articles import Shelf, article, prose


def test_the_writer_reads_only_so_many_sources_whole(project):
    shelf = Shelf(project, max_full_reads=1)
    for seed in (1, 2):
        shelf.add(f"{seed}.md", prose(seed, 30))

    def show(*arguments):
        return project.text("sources", "show", "--run", shelf.run.slug, "--id", *arguments)

    assert [show(name).code for name in "21"] == [0, 0]
    shelf.seal(2)
    assert [show(name).code for name in "112"] == [0, 0, 1]
    assert "sources find" in show("2").stdout and show("2", "--passage", "1-").code == 1
    assert [show(*rest).code for rest in (["2", "--passage", "1-2"], ["2:1"], ["2", "--json"])] == [0, 0, 0]
    shelf.seal(3)
    assert show("2").code == 0


@pytest.mark.parametrize("command", ["fetch", "write"])
def test_a_file_must_be_the_projects_or_a_temporary_one(shelf, project, sites, tmp_path, monkeypatch, command):
    url = sites.page("/a", article(1))
    temporary = tmp_path / "temporary"
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setenv("HOME", str(temporary / "home"))
    outside, at_home, scratch = (
        project.write(path, f"{url}\n\n{prose(1)}")
        for path in (tmp_path / "keys.txt", temporary / "home" / "keys.txt", temporary / "list.txt")
    )
    (project.root / "link.txt").symlink_to(outside)
    (temporary / "link.txt").symlink_to(outside)
    options = ["--urls-file"] if command == "fetch" else ["--url", url, "--body-file"]
    for path in (outside, at_home, "../keys.txt", "link.txt", temporary / "link.txt"):
        assert "outside the project" in shelf.call(command, *options, path).data["error"]
    assert not shelf.rows() and not sites.requests
    for path in (scratch, project.write("list.txt", scratch.read_bytes())):
        assert shelf.must(command, *options, path)["results"][0]["status"] == "ok"
