import pytest

from support.audits import Audits
from support.papers import library  # noqa: F401


@pytest.fixture
def audits(project, sites):
    return Audits(project, sites)
