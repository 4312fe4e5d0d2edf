"""Time to store real pages from 8 hosts that each take 0.5 s to answer.

The baseline is the usual design of a research skill without its model calls: four
workers, each starting one standard-library Python process per URL to strip the tags.

Usage: sweep.py DATA_FOLDER
"""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Project, Sites, data_folder, read_rows, verdict

MIN_SPEEDUP, MIN_STORED = 3.0, 0.97
BASELINE = """
import html.parser, sys, urllib.request
class Text(html.parser.HTMLParser):
    def handle_data(self, data): sys.stdout.write(data)
Text().feed(urllib.request.urlopen(sys.argv[1]).read().decode())
"""


def main(data: Path) -> int:
    sites, project = Sites(latency=0.5), Project(max_sources=1000)
    urls = [sites.page(f"/{page['id']}", page["html"]) for page in read_rows(data)]

    def fetch_plainly(url: str) -> None:
        subprocess.run([sys.executable, "-c", BASELINE, url], env=project.env, capture_output=True, check=True)

    started = time.perf_counter()
    with ThreadPoolExecutor(4) as workers:
        list(workers.map(fetch_plainly, urls))
    baseline = time.perf_counter() - started

    slug = project.init()
    started = time.perf_counter()
    results = project.fetch(slug, urls)
    ours = time.perf_counter() - started

    stored = sum(row["status"] == "ok" for row in results.values())
    missed = ["speed"] * (baseline / ours < MIN_SPEEDUP) + ["pages"] * (stored < MIN_STORED * len(urls))
    figures = f"{baseline / ours:.1f}x the baseline ({ours:.1f} s, {baseline:.1f} s), {stored}/{len(urls)} stored"
    return verdict(figures, missed)


if __name__ == "__main__":
    sys.exit(main(data_folder(__doc__) / "pages/pages.jsonl.xz"))
