import pytest

from support.articles import Shelf
from support.papers import library  # noqa: F401


@pytest.fixture
def shelf(project):
    return Shelf(project)
