"""With some 300 real pages in one run, how much of a claim's evidence does `find` return?

Counts the sentences that WiCE's annotators marked as support and that stand in the first
2,000 characters of the results. For comparison: the first 1,500 characters of the right page.
The ranking's weights were chosen on the claims after the first 150, which are not counted here.

Usage: passages.py DATA_FOLDER
"""

import sys
from pathlib import Path
from statistics import fmean

from harness import Project, data_folder, read_rows, verdict
from overlap import tokenize

MIN_FOUND, BUDGET, QUERIES = 0.80, 2000, 150


def share_found(evidence: list[str], text: str) -> float:
    words = " ".join(tokenize(text))
    return fmean(" ".join(tokenize(sentence)) in words for sentence in evidence)


def main(data: Path) -> int:
    rows = [row for row in read_rows(data) if row["dataset"] == "wice" and row["evidence"]]
    project = Project()
    slug = project.init()
    for row in rows:
        project.write(f"pages/{row['id']}.txt", row["source_text"].replace("\n", "\n\n"))
    project.must("sources", "add", "--run", slug, "pages")
    found, heads = [], []
    for row in rows[:QUERIES]:
        hits = project.must("sources", "find", "--run", slug, "--query", row["claim"], "-k", 20)
        text = "\n".join(passage["text"] for passage in hits["passages"])[:BUDGET]
        found.append(share_found(row["evidence"], text))
        heads.append(share_found(row["evidence"], row["source_text"][:1500]))
    figures = f"{fmean(found):.0%} of the evidence found (page openings: {fmean(heads):.0%})"
    return verdict(figures, ["recall"] * (fmean(found) < MIN_FOUND))


if __name__ == "__main__":
    sys.exit(main(data_folder(__doc__) / "claims/claims.jsonl.xz"))
