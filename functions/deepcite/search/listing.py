"""Results and errors as text. All that a platform wrote stands inside a fence."""

from collections.abc import Iterable

from deepcite.search.model import PlatformError, Result
from deepcite.text.fence import fence


def results_text(results: Iterable[Result]) -> str:
    entries = []
    for number, result in enumerate(results, 1):
        about = ", ".join(filter(None, (result.platform, result.published)))
        lines = [f"{number}. {result.title} ({about})", result.url, result.snippet]
        entries.append("\n   ".join(filter(None, lines)))
    return fence("\n".join(entries))


def errors_text(errors: Iterable[PlatformError]) -> str:
    return fence("\n".join(f"{error.platform}: {error.message}" for error in errors))
