"""One small function per check. gate/table.py lists them."""
