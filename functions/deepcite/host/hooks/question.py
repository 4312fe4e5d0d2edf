"""Saves the question as it was typed, because a model that retypes it changes it."""

import re
import shlex

from deepcite.files import write_text
from deepcite.host.enabling import is_enabled
from deepcite.host.hooks.event import Answer, Event
from deepcite.resources import fill
from deepcite.runs.directory import Project

_SLASH_COMMAND = re.compile(r"\s*/deepcite(?::deepcite)?(?:\r\n|\s)(.*)", re.DOTALL)
_RESUME = re.compile(r"\s*resume research\s", re.IGNORECASE)


def keep(event: Event) -> Answer:
    typed = _SLASH_COMMAND.fullmatch(event.text("prompt"))
    if not typed or not typed[1].strip() or _RESUME.match(typed[1]) or not event.session_id:
        return None
    project = Project.locate(start=event.cwd)
    if not is_enabled(project):
        return None
    path = project.research_dir / ".inbox" / f"{event.session_id}.md"
    write_text(path.with_name(".gitignore"), "*\n")
    write_text(path, typed[1])
    return event.add_context(fill("hooks/question.md", path=shlex.quote(path.as_posix())))
