"""Reads one hook event on stdin, and prints the answer if there is one."""

import json
import sys
from contextlib import suppress

from deepcite.errors import DeepciteError
from deepcite.host.hooks import guard, question, session
from deepcite.host.hooks.event import Event

HANDLERS = {
    "UserPromptSubmit": (question.keep,),
    "PreToolUse": (
        guard.protect_run_files,
        guard.keep_agents_in_bounds,
        guard.ask_before_override,
        session.note_named_run,
    ),
    "PostToolUse": (session.note_new_run,),
    "SessionStart": (session.restate,),
    "Stop": (session.keep_going,),
}


def main() -> None:
    event = Event(json.loads(sys.stdin.buffer.read().decode("utf-8", "replace")))
    for handler in HANDLERS.get(event.name, ()):
        # A bad path or a damaged run is for the command itself to report.
        with suppress(DeepciteError, OSError, ValueError):
            if answer := handler(event):
                print(json.dumps(answer))
                return


if __name__ == "__main__":
    main()
