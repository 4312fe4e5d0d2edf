#!/usr/bin/env python3
"""`deepcite graph ingest ...`, printing JSON unless --text is given."""

from launcher import run_script

if __name__ == "__main__":
    run_script("graph", "ingest")
