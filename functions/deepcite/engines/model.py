"""What the driver and an engine say to each other."""

from dataclasses import dataclass
from typing import Protocol

from deepcite.errors import Refusal
from deepcite.pipeline.tasks import Task
from deepcite.runs.directory import Run

ENGINES = ("extractive", "claude", "openai")


@dataclass(frozen=True)
class Options:
    model: str | None = None
    context_tokens: int | None = None


@dataclass(frozen=True)
class Spend:
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None  # None: the price is not known
    estimated: bool = False  # the tokens were counted from the text, as the server gave no usage


class Tab(Protocol):
    """Where an engine reports, from any thread, while it does a task."""

    def charge(self, spend: Spend) -> None: ...

    def say(self, text: str) -> None: ...


class BadOutput(Exception):
    """The model gave nothing usable, and may be told so and asked again."""


class Unanswerable(Refusal):
    """The task cannot be done with these sources, so the run is blocked."""


class Engine(Protocol):
    name: str
    is_model: bool  # a model is paid for, works in parallel, and can be asked to correct itself
    knows_prices: bool

    def accept(self, run: Run, task: Task) -> None:
        """Raise DeepciteError if the task is beyond this engine."""

    def do(self, run: Run, task: Task, tab: Tab, complaint: str = "") -> str:
        """Write the task's output; `complaint` says what was wrong with the last one. Return any obstacle met."""

    def stop(self) -> None:
        """End whatever is in flight. It is called from another thread than `do`."""
