"""Progress on stderr: a live view on a terminal, else plain lines."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from deepcite.runs.seals import STEP_NAMES
from deepcite.text.fence import printable

if TYPE_CHECKING:
    from rich.table import Table


class View:
    def step(self, number: int) -> None:
        self.say(f"step {number} of 6: {STEP_NAMES[number]}")

    def working(self, name: str, *, busy: bool) -> None:
        if busy:
            self.say(f"  {name}")

    def spent(self, total: str) -> None:
        """Plain lines leave this to the closing summary."""

    def say(self, text: str) -> None:
        sys.stderr.write(printable(text) + "\n")


class LiveView(View):
    def __init__(self) -> None:
        from rich.console import Console
        from rich.spinner import Spinner

        self.console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._spinner = Spinner("dots")
        self._began: dict[int, float] = {}
        self._busy: dict[str, bool] = {}
        self._spent = ""

    def step(self, number: int) -> None:
        self._began[number] = time.monotonic()

    def working(self, name: str, *, busy: bool) -> None:
        self._busy[name] = busy

    def spent(self, total: str) -> None:
        self._spent = total

    def say(self, text: str) -> None:
        self.console.print(printable(text))

    def __rich__(self) -> "Table":
        from rich.table import Table

        table, began = Table.grid(padding=(0, 1)), dict(self._began)
        current = max(began, default=0)
        busy = ", ".join(name for name, is_busy in dict(self._busy).items() if is_busy)
        for number, name in STEP_NAMES.items():
            ended = min((at for later, at in began.items() if later > number), default=time.monotonic())
            seconds = f"{ended - began[number]:.0f} s" if number in began else ""
            if number == current:
                table.add_row(self._spinner, name, seconds, busy, style="bold")
            else:
                table.add_row("✓" if seconds else "·", name, seconds, style=None if seconds else "dim")
        table.add_row("", "", "", self._spent, style="dim")
        return table


@contextmanager
def open_view() -> Iterator[View]:
    if not sys.stderr.isatty():
        yield View()
        return

    from rich.live import Live

    view = LiveView()
    # Redirected, stderr is no longer a terminal to the bars of single commands, which would draw over this view.
    with Live(view, console=view.console, transient=True, redirect_stdout=False):
        yield view
