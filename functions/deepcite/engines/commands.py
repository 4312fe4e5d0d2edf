"""The tasks that are only a command."""

from deepcite.errors import DeepciteError
from deepcite.pipeline.tasks import Task
from deepcite.runs.directory import Run


def run_command(run: Run, task: Task) -> list[str]:
    """Call the command's function, and return what the asker should be told."""
    match (task.command or "").removesuffix(f" --run {run.slug}"):
        case "deepcite search --background":
            from deepcite.search.background import first_look

            first_look(run)
        case "deepcite sources fetch":
            from deepcite.sources.sweep import fetch

            fetch(run)
        case "deepcite sources refetch":
            from deepcite.sources.refetch import refetch

            refetch(run)
        case "deepcite run restore":
            from deepcite.pipeline.restore import restore

            return [f"an edit was undone; the edited file is kept as {path}" for path in restore(run).kept]
        case _:
            raise DeepciteError(f"`ask` cannot do this for you: run `{task.command}`, then go on")
    return []
