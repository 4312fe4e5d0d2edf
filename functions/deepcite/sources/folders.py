"""The readable files of a folder, without the hidden and the git-ignored ones."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deepcite.files import read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Ignores = list[tuple[Path, "GitIgnoreSpec"]]


def files_in(folder: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """In the order of their names. Links to folders are not followed, since they may loop."""
    waiting = [(folder, _inherited_ignores(folder))]
    while waiting:
        current, ignores = waiting.pop()
        ignores = ignores + _read_ignores(current, ".gitignore")
        try:
            entries = sorted(entry for entry in current.iterdir() if not entry.name.startswith("."))
        except PermissionError:
            if current == folder:
                raise
            continue
        for entry in entries:
            if entry.suffix.lower() in suffixes and entry.is_file() and not _ignored(entry, ignores):
                yield entry
        folders = [entry for entry in entries if not entry.is_symlink() and entry.is_dir()]
        waiting += [(entry, ignores) for entry in reversed(folders) if not _ignored(entry, ignores, "/")]


def _inherited_ignores(folder: Path) -> Ignores:
    line = [folder, *folder.parents]
    top = next((place for place in line if (place / ".git").exists()), None)
    ignores = _read_ignores(top, ".git/info/exclude") if top else []
    top = top or next((place for place in line if (place / ".agent").is_dir()), folder)
    above = line[1 : line.index(top) + 1]
    for parent in reversed(above):
        ignores += _read_ignores(parent, ".gitignore")
    # Whoever names an ignored folder wants its files.
    return [entry for entry in ignores if entry[0] == folder or not _ignored(folder, [entry], "/")]


def _read_ignores(folder: Path, name: str) -> Ignores:
    if not (folder / name).is_file():
        return []

    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in read_text(folder / name).splitlines():
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            continue  # As git does with a pattern that it can't read.
    return [(folder, GitIgnoreSpec(patterns))]


def _ignored(path: Path, ignores: Ignores, ending: str = "") -> bool:
    """The nearest file with a matching pattern decides."""
    for base, patterns in reversed(ignores):
        verdict = patterns.check_file(path.relative_to(base).as_posix() + ending).include
        if verdict is not None:
            return verdict
    return False
