"""Time of each hook when no run is active, as the host calls it from an installed copy.

Usage: hooks.py
"""

import json
import subprocess
import sys
from pathlib import Path

from harness import Project, median_seconds, verdict

MAX_SECONDS = 0.1


def tool(name: str, **arguments: str) -> dict[str, object]:
    return {"hook_event_name": "PreToolUse", "tool_name": name, "tool_input": arguments}


EVENTS: dict[str, tuple[str, dict[str, object]]] = {
    "a prompt": ("question", {"hook_event_name": "UserPromptSubmit", "prompt": "Rename this function"}),
    "a shell command": ("tool", tool("Bash", command="git status")),
    "an edit": ("tool", tool("Write", file_path="notes.md", content="A line of text.\n" * 1000)),
    "compaction": ("session", {"hook_event_name": "SessionStart", "source": "compact"}),
    "a stop": ("session", {"hook_event_name": "Stop", "stop_hook_active": False}),
    "/deepcite": ("question", {"hook_event_name": "UserPromptSubmit", "prompt": "/deepcite Why is the sky blue?"}),
}


def seconds(project: Project, script: Path, kind: str, event: dict[str, object]) -> float:
    sent = json.dumps({"session_id": "idle", "cwd": str(project.root), **event}).encode()
    return median_seconds(
        lambda: subprocess.run(
            ["sh", script, kind], input=sent, cwd=project.root, env=project.env, capture_output=True, check=True
        )
    )


def main() -> int:
    project = Project()
    script = Path(project.must("install", "--user")["path"]) / "hooks" / "dispatch.sh"
    times = {name: seconds(project, script, *call) for name, call in EVENTS.items()}
    figures = ", ".join(f"{name} {time * 1000:.0f} ms" for name, time in times.items())
    return verdict(figures, [name for name, time in times.items() if time > MAX_SECONDS])


if __name__ == "__main__":
    sys.exit(main())
