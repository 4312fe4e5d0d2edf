"""A real process is killed just before each of the writes that finish a step."""

import json
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest

KILLED_AT_A_WRITE = """
import os, signal, sys
from deepcite.cli.main import main

renames = iter(range(int(sys.argv[1]), -1, -1))

def kill_at_the_last(event, arguments):
    if event == "os.rename" and not any(name in str(arguments[1]) for name in (".private", "__pycache__")):
        if next(renames) == 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(kill_at_the_last)
sys.exit(main(sys.argv[2:]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize("step", [3, 5, 6])
def test_the_run_ships_the_same_report_wherever_it_was_killed(harbour, tmp_path, step):
    agent, saved = harbour.project.root / ".agent", tmp_path / "saved"
    harbour.through(step - 1).prepare(step)
    shutil.copytree(agent, saved)
    expected = harbour.through(6).read("report.md")
    for writes in count():
        shutil.rmtree(agent)
        shutil.copytree(saved, agent)
        command = [
            sys.executable,
            "-c",
            KILLED_AT_A_WRITE,
            str(writes),
            "run",
            "step",
            "--run",
            harbour.slug,
            "--done",
            str(step),
        ]
        code = subprocess.run(command, cwd=harbour.project.root, capture_output=True).returncode
        if code != -signal.SIGKILL:
            break
        assert harbour.resume()["problems"] == []
        assert harbour.through(6).read("report.md") == expected
        assert len(json.loads((agent / "knowledge/graph.json").read_text())["nodes"]["memories"]) == 2
    assert (code, writes >= 4) == (0, True)
