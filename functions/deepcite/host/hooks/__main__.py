"""Reads one hook event on stdin, and prints the answer if there is one."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from deepcite.errors import DeepciteError
from deepcite.host.hooks.event import Answer, Event


def _handlers(name: str) -> Sequence[Callable[[Event], Answer]]:
    """Imports are most of a hook's time, so the event that comes before any run loads only its own."""
    if name == "UserPromptSubmit":
        from deepcite.host.hooks import question

        return (question.keep,)

    from deepcite.host.hooks import guard, session

    before_a_tool = (guard.protect_run_files, guard.keep_agents_in_bounds, guard.ask_before_override)
    return {
        "PreToolUse": (*before_a_tool, session.note_named_run),
        "PostToolUse": (session.note_new_run,),
        "SessionStart": (session.restate,),
        "Stop": (session.keep_going,),
    }.get(name, ())


def main() -> None:
    event = Event(json.loads(sys.stdin.buffer.read().decode("utf-8", "replace")))
    for handler in _handlers(event.name):
        # A bad path or a damaged run is for the command itself to report.
        with suppress(DeepciteError, OSError, ValueError):
            if answer := handler(event):
                print(json.dumps(answer))
                return


if __name__ == "__main__":
    main()
