"""Time and memory to fetch 30, 300 and 3,000 sources, and the time of `find` among them.

Each page is 60 sentences drawn at random from real pages, served without delay. Memory is the peak of the
largest process. Needs Linux or macOS.

Usage: scale.py DATA_FOLDER
"""

import os
import random
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from html import escape
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from harness import Project, Sites, data_folder, read_rows, verdict

SIZES, QUERIES = (30, 300, 3000), 15
# Ten times the sources may cost this many times as much, and still be called linear.
MAX_GROWTH, MAX_FIND_SECONDS = 12, 0.3


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(command: list[str], folder: Path, env: dict[str, str]) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL)
    _, _, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


def page(number: int, sentences: list[str]) -> str:
    drawn = random.Random(number).sample(sentences, 60)
    body = "".join(f"<p>{escape(' '.join(drawn[at : at + 3]))}</p>" for at in range(0, len(drawn), 3))
    return f"<html><head><title>Report {number}</title></head><body><main>{body}</main></body></html>"


def find_seconds(project: Project, slug: str, query: str) -> float:
    started = time.perf_counter()
    project.must("sources", "find", "--run", slug, "--query", query)
    return time.perf_counter() - started


def main(data: Path) -> int:
    # A child's peak counts the memory of the process that started it, so a small one starts the fetches.
    starter = ProcessPoolExecutor(1, mp_context=get_context("spawn"))
    starter.submit(os.getpid).result()
    rows = [row for row in read_rows(data) if row["dataset"] == "wice"]
    sentences = sorted({line for row in rows for line in row["source_text"].split("\n") if 80 < len(line) < 300})
    sites = Sites()
    urls = [sites.page(f"/{number}", page(number, sentences)) for number in range(max(SIZES))]
    costs, finds = {}, {}
    for size in SIZES:
        project = Project(max_sources=size)
        slug = project.init()
        project.write("urls.txt", "\n".join(urls[:size]))
        command = [os.environ.get("DEEPCITE", "deepcite"), "sources", "fetch", "--run", slug, "--urls-file", "urls.txt"]
        cost = costs[size] = starter.submit(cost_of, command, project.root, project.env).result()
        stored = sum(row["status"] == "ok" for row in project.must("sources", "list", "--run", slug)["sources"])
        if stored < size:
            raise SystemExit(f"only {stored} of {size} pages were stored")
        finds[size] = median(find_seconds(project, slug, row["claim"]) for row in rows[:QUERIES])
        print(
            f"{size:5} sources: {cost.seconds:5.1f} s ({cost.cpu_seconds:.1f} s of CPU), "
            f"{cost.megabytes:.0f} MB, find {finds[size]:.2f} s"
        )
    slower, larger = costs[3000].seconds / costs[300].seconds, costs[3000].megabytes / costs[300].megabytes
    missed = ["time"] * (slower > MAX_GROWTH) + ["memory"] * (larger > MAX_GROWTH)
    figures = f"300 to 3,000 sources: {slower:.1f}x the time, {larger:.1f}x the memory; find at 300 {finds[300]:.2f} s"
    return verdict(figures, missed + ["find"] * (finds[300] > MAX_FIND_SECONDS))


if __name__ == "__main__":
    sys.exit(main(data_folder(__doc__) / "claims/claims.jsonl.xz"))
