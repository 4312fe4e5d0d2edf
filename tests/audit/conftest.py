import pytest

from support.audits import Audits


@pytest.fixture
def audits(project, sites):
    return Audits(project, sites)
