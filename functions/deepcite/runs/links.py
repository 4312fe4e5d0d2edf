"""Git checks out symbolic links, so a cloned run could lead our reads and writes to any file of the user's."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from deepcite.errors import DeepciteError


def links_in(folder: Path) -> Iterator[Path]:
    # Another process may be removing a scratch folder.
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                yield Path(entry.path)
            elif entry.is_dir():
                yield from links_in(Path(entry.path))


def refuse_links(links: Iterable[Path]) -> None:
    for link in links:
        raise DeepciteError(
            f"{link} is a symbolic link, which could lead outside the project; remove it, or put a copy in its place"
        )
