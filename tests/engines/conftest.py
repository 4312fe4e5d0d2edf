import pytest

from support.harbour import PAGES
from support.platforms import platforms, waits  # noqa: F401


@pytest.fixture
def notes(project):
    """The options for a run on the Harbour pages as local files, stored as 001, 002 and 003."""
    for number, (title, text) in enumerate(PAGES.values(), 1):
        project.write(f"notes/{number}.md", f"# {title}\n\n{text}\n")
    return "--source", "notes", "--no-search"
