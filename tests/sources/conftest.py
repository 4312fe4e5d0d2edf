import pytest

from support.articles import Shelf


@pytest.fixture
def shelf(project):
    return Shelf(project)
