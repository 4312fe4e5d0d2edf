"""Deep research with citations that anyone can check again offline."""

__version__ = "0.1.0"
