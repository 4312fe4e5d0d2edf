import pytest

from support.platforms import platforms, waits

__all__ = ["platforms", "waits"]


@pytest.fixture(autouse=True)
def on_loopback(platforms, waits):
    """No test here can reach a real platform, or spends time waiting for its turn."""
