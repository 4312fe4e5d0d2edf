"""What the client may do for a task: write its one output, and run the commands of its method."""

import re
from pathlib import Path

from deepcite.pipeline.tasks import Task
from deepcite.runs.directory import Run

_READING = ("sources find", "sources show")
_COMMANDS = {
    "planner": ("sources find",),
    "fetcher": (*_READING, "search", "sources fetch", "sources write", "topic"),
    "analyst": (*_READING, "sources digest", "analyse"),
    "writer": _READING,
    "critic": _READING,
    "patcher": _READING,
}
_CHECKERS = ("writer", "critic", "patcher")
_WEB = ("WebSearch", "WebFetch")
# A denial outranks whatever the user's own settings allow.
_DENIED = ("override *", "ask *", "run step * --done *", "run step * --block *", "run patch *")


def permission_options(run: Run, task: Task) -> list[str]:
    """Paths are relative to the run's directory, where the client starts and outside which it cannot read unasked."""
    commands = [f"{command} *" for command in _COMMANDS.get(task.role, ())]
    if task.role in _CHECKERS and re.fullmatch(r"[^\s(),*]+", run.slug):
        commands.append(f"run step --run {run.slug} --check *")
    # A fetcher's items end in the ledger, which only the commands may write.
    files = [Path(task.output).relative_to(run.dir).as_posix()] * (not task.items)
    files += ["inbox/**"] * (task.role in ("fetcher", "analyst"))
    web = _WEB * (task.role == "fetcher")
    tools = ["Read", "Write", *["Edit"] * (task.role == "writer"), *["Bash"] * bool(commands), *web]
    allowed = [*(f"Edit(./{name})" for name in files), *(f"Bash(deepcite {command})" for command in commands), *web]
    return [
        *("--tools", ",".join(tools)),
        *("--allowedTools", *allowed),
        *("--disallowedTools", *(f"Bash(deepcite {command})" for command in _DENIED)),
    ]
