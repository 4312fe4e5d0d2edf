"""A scratch project, driven through the real command line."""

import contextlib
import io
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from deepcite.cli.main import main
from deepcite.runs import directory

REPOSITORY = Path(__file__).resolve().parents[2]


def shared_data(name):
    """A path in the public data beside the repository; skips the test in a clone that lacks it."""
    path = REPOSITORY.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data ({name}) is not beside this clone")
    return path


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def data(self):
        return json.loads(self.stdout)


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    def configure(self, **settings):
        self.write(".agent/.nav-config.json", {"deep_research": {"enabled": True, **settings}})

    def write(self, name, content):
        """Write bytes, text, or anything else as JSON."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, ensure_ascii=False)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def text(self, *arguments):
        """Run a command in this process, as a person would, without --json."""
        stdout, stderr = io.StringIO(), io.StringIO()
        with contextlib.chdir(self.root), contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
            code = main([str(argument) for argument in arguments])
        return Result(code, stdout.getvalue(), stderr.getvalue())

    def call(self, *arguments):
        return self.text(*arguments, "--json")

    def must(self, *arguments):
        result = self.call(*arguments)
        assert result.code == 0, result.stdout + result.stderr
        return result.data

    def spawn(self, *arguments):
        """Start a command as a process of its own, in its own process group."""
        command = [sys.executable, "-m", "deepcite", *map(str, arguments), "--json"]
        return subprocess.Popen(
            command,
            cwd=self.root,
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    def init(self, question="What do these sources say?", *options):
        slug = self.must("run", "init", "--query", question, *options)["slug"]
        return directory.Project(self.root / ".agent").open(slug)
