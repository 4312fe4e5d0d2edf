import json
import os
import subprocess
import sys

import pytest

from support.claude_client import Claude, bare_python_path
from support.model_api import ModelApi
from support.project import REPOSITORY


@pytest.fixture
def api():
    api = ModelApi()
    yield api
    api.close()


@pytest.fixture
def claude(api, project):
    return Claude(api, project.root)


@pytest.fixture
def hook(project, isolated, monkeypatch):
    """Run an event's command from hooks.json as the host does, and return its answer, or None."""
    commands = json.loads((REPOSITORY / "hooks" / "hooks.json").read_text())["hooks"]
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(REPOSITORY))
    monkeypatch.setenv("DEEPCITE_PYTHON", sys.executable)
    path = bare_python_path(isolated / "tools")

    def fire(name, raw=None, **fields):
        event = {"session_id": "one", "cwd": str(project.root), "hook_event_name": name, **fields}
        result = subprocess.run(
            commands[name][0]["hooks"][0]["command"],
            shell=True,
            cwd=project.root,
            env={**os.environ, "PATH": path},
            input=json.dumps(event).encode() if raw is None else raw,
            capture_output=True,
        )
        assert (result.returncode, result.stderr.decode()) == (0, "")
        answer = json.loads(result.stdout or "null")
        return answer and answer.get("hookSpecificOutput", answer)

    return fire
