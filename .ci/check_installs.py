"""Install the last commit in each way that a user can, and do some research with each.

This needs a package index, which the tests never reach.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[1]
PYTHON = Path(sys.executable).resolve()
MAX_MEGABYTES = 150
QUESTION = "How many riders did the Harbour line carry?"
NOTES = """# The Harbour line

The Harbour line carried 4.2 million riders in 2025, against a forecast of 3.5 million riders.
Weekend riders on the Harbour line grew faster than weekday riders, as the ferry timetable was cut.

## Cost

Building the Harbour line cost 610 million dollars, and running it costs 18 million dollars a year.
"""


def call(*command: str | Path, cwd: Path, **variables: str) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("DEEPCITE_", "PYTHON"))}
    result = subprocess.run(command, cwd=cwd, env=environment | variables, stdout=subprocess.PIPE, encoding="utf-8")
    require(result.returncode == 0, f"{' '.join(map(str, command))} exited {result.returncode}: {result.stdout}")
    return result.stdout


def require(condition: object, failure: str) -> None:
    if not condition:
        sys.exit(f"FAIL {failure}")


def check_use(deepcite: Path, scripts: Path, scratch: Path) -> list[str]:
    """Ship a report, gate it with a script, install the skill and run its copy. Returns the installed files."""
    project = Path(tempfile.mkdtemp(dir=scratch))
    (project / "notes.md").write_text(NOTES, encoding="utf-8")
    home = {"HOME": str(project), "XDG_CONFIG_HOME": "", "XDG_CACHE_HOME": "", "CLAUDE_CONFIG_DIR": ""}

    def run(*command: str | Path) -> dict:
        return json.loads(call(*command, "--json", cwd=project, **home))

    shipped = run(deepcite, "ask", QUESTION, "--source", "notes.md", "--no-search")
    require("4.2 million" in (project / shipped["report"]).read_text(encoding="utf-8"), "the report has no answer")
    run(PYTHON, scripts / "ship_gate.py", "--run", shipped["slug"])
    skill = Path(run(deepcite, "install", "--user")["path"])
    run(skill / "bin" / "deepcite", "doctor")
    require(not any((skill / ".runtime").glob("*/pyvenv.cfg")), "the installed copy built a second environment")
    return json.loads((project / ".claude" / "deepcite-install.json").read_text(encoding="utf-8"))["files"]


def check_size(name: str, environment: Path) -> None:
    megabytes = sum(path.lstat().st_size for path in environment.rglob("*")) / 1e6
    require(megabytes < MAX_MEGABYTES, f"{name}: the environment takes {megabytes:.0f} MB")
    print(f"PASS {name} ({megabytes:.0f} MB)", flush=True)


def check_launcher(clone: Path, scratch: Path) -> list[str]:
    call(clone / "bin" / "deepcite", "--version", cwd=scratch)
    files = check_use(clone / "bin" / "deepcite", clone / "functions", scratch)
    require(not call("git", "status", "--porcelain", cwd=clone), "the launcher left files that git does not ignore")
    check_size("launcher", clone / ".runtime")
    return files


def check_package(name: str, environment: Path, scratch: Path, expected_files: list[str]) -> None:
    (scripts,) = environment.glob("lib/*/site-packages/deepcite/skill/functions")
    different = set(check_use(environment / "bin" / "deepcite", scripts, scratch)) ^ set(expected_files)
    require(not different, f"{name} and the checkout install different files: {sorted(different)}")
    check_size(name, environment)


def main(scratch: Path) -> None:
    clone, from_git, from_wheel = scratch / "clone", scratch / "from-git", scratch / "from-wheel"
    call("git", "clone", "--quiet", REPOSITORY, clone, cwd=scratch)
    files = check_launcher(clone, scratch)

    for environment in (from_git, from_wheel):
        call(PYTHON, "-m", "venv", environment, cwd=scratch)
    # Compiling takes most of an install's time. The wheel's install shows the size with bytecode.
    call(from_git / "bin" / "pip", "install", "--quiet", "--no-compile", f"git+{clone.as_uri()}", cwd=scratch)
    call(from_git / "bin" / "pip", "wheel", "--quiet", "--no-deps", clone, cwd=scratch)
    call(from_wheel / "bin" / "pip", "install", "--quiet", *scratch.glob("*.whl"), cwd=scratch)
    shutil.rmtree(clone)
    check_package("git URL", from_git, scratch, files)
    check_package("wheel", from_wheel, scratch, files)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
