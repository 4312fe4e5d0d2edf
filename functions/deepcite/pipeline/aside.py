"""set-aside/: where a file goes before a command replaces it, so that nobody's work is lost."""

from itertools import count
from pathlib import Path

from deepcite.files import read_bytes, write_bytes
from deepcite.runs.directory import Run

_FILE_SUFFIXES = (".json", ".md")


def _free_place(run: Run, name: str) -> Path:
    paths = (run.path(f"set-aside/{number}/{name}") for number in count(1))
    return next(path for path in paths if not path.exists())


def copy_aside(run: Run, name: str) -> Path:
    place = _free_place(run, name)
    write_bytes(place, read_bytes(run.path(name)))
    return place


def move_aside(run: Run, *patterns: str) -> list[Path]:
    """Move whatever matches these glob patterns, and return the new places."""
    return [_move(run, path) for pattern in patterns for path in sorted(run.dir.glob(pattern))]


def move_folders_aside(run: Run) -> list[Path]:
    """Clear away each folder that stands where a file belongs."""
    places = (path for pattern in ("*", "seals/*", "findings/*", "patches/*") for path in run.dir.glob(pattern))
    return [_move(run, path) for path in list(places) if path.suffix in _FILE_SUFFIXES and path.is_dir()]


def _move(run: Run, path: Path) -> Path:
    place = _free_place(run, path.relative_to(run.dir).as_posix())
    place.parent.mkdir(parents=True, exist_ok=True)
    return path.rename(place)
