import os
import subprocess
import sys
from contextlib import suppress

import pytest

QUESTION = "What did building the Harbour line cost?"


def test_without_a_terminal_progress_is_plain_lines_on_stderr(project, notes):
    result = project.call("ask", QUESTION, *notes)
    assert "step 3 of 6: draft\n  writer\n" in result.stderr and "\x1b" not in result.stderr and result.data["ok"]


def test_on_a_terminal_the_steps_are_drawn_in_place(project, notes, monkeypatch):
    ours, theirs = pytest.importorskip("pty").openpty()
    monkeypatch.setenv("TERM", "xterm")
    command = [sys.executable, "-m", "deepcite", "ask", QUESTION, *notes]
    process = subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, stderr=theirs, text=True)
    os.close(theirs)
    drawn = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while chunk := os.read(ours, 65536):
            drawn += chunk
    os.close(ours)
    assert "$310 million" in process.communicate()[0] and process.returncode == 0
    assert "✓" in drawn.decode() and b"critique" in drawn and b"\x1b[2K" in drawn
