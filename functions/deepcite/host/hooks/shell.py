"""Reads a Bash command line far enough to see what it runs and what it writes."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from pathlib import Path, PurePosixPath

from deepcite.runs.directory import expand_home

_SEPARATORS = frozenset("();|&\n")
_PROGRAMS = {"deepcite": [], "deepcite.exe": [], "research_run.py": ["run"], "source_store.py": ["sources"]}
_REDIRECTIONS = (">", ">>", "&>", "&>>", ">|")
_ANY_REDIRECTION = re.compile(r"[<>&|]+")
_IN_PLACE = re.compile(r"-[Ernpsuz0]*i|--in-place")


@dataclass(frozen=True)
class Call:
    """One call of deepcite: its words without the shared options, such as ["run", "resume", "--run", "harbour"]."""

    words: list[str]
    agent_dir: str | None

    def option(self, name: str) -> str | None:
        return next((value for word, value in pairwise(self.words) if word == name), None)


def simple_commands(line: str) -> list[list[str]]:
    lexer = shlex.shlex(line.replace("\\\n", ""), posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:  # A lone quote, as in the prose of a heredoc.
        words = re.findall(r"[();|&\n]|[<>]+|[^\s();|&<>]+", re.sub(r"[\"'\\]", "", line))
    commands: list[list[str]] = [[]]
    for word in words:
        if word and _SEPARATORS.issuperset(word):
            commands.append([])
        else:
            commands[-1].append(word)
    return [command for command in commands if command]


def commands_in_folders(line: str, folder: Path) -> Iterator[tuple[Path, list[str]]]:
    for command in simple_commands(line):
        if command[0] == "cd":
            folder = folder / expand_home(command[-1])
        else:
            yield folder, command


def deepcite_call(command: list[str]) -> Call | None:
    """Whatever stands before the program is passed over: `python3 -m`, `env X=1`, `uv run`."""
    for index, word in enumerate(command):
        if (implied := _PROGRAMS.get(program_name(word))) is not None:
            return _without_shared_options([*implied, *command[index + 1 :]])
    return None


def _without_shared_options(given: list[str]) -> Call:
    words, agent_dir = [], None
    parts = (part for word in given for part in (word.split("=", 1) if word.startswith("--") else [word]))
    for word in parts:
        if word == "--agent-dir":
            agent_dir = next(parts, None)
        elif word not in ("--json", "--text"):
            words.append(word)
    return Call(words, agent_dir)


def program_name(word: str) -> str:
    return PurePosixPath(word.replace("\\", "/")).name.lower()


def written_paths(command: list[str], folder: Path) -> Iterator[Path]:
    """The targets of the usual ways to edit from a shell. The seals catch the others afterwards."""
    yield from (folder / expand_home(target) for word, target in pairwise(command) if word in _REDIRECTIONS)
    program, words = program_name(command[0]), _arguments(command)
    paths = [folder / expand_home(word) for word in words if not word.startswith("-")]
    if program == "tee":
        yield from paths
    elif program == "truncate" or (program in ("sed", "perl") and any(map(_IN_PLACE.match, words))):
        # A word may be the script or the size, and not a file.
        yield from filter(os.path.isfile, paths)
    elif program in ("cp", "mv") and len(paths) > 1:
        *sources, target = paths
        yield from (target / source.name for source in sources) if target.is_dir() else [target]


def _arguments(command: list[str]) -> list[str]:
    """The words between the program and its first redirection."""
    words = list(takewhile(lambda word: not _ANY_REDIRECTION.fullmatch(word), command[1:]))
    names_a_stream = len(words) < len(command) - 1 and words[-1:] in (["1"], ["2"])
    return words[:-1] if names_a_stream else words
