"""`doctor`."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from deepcite.cli.base import Command, Reply, current_project
from deepcite.errors import DeepciteError
from deepcite.host.checkup import Finding, check_all
from deepcite.text.fence import fence

if TYPE_CHECKING:
    from deepcite.search.probe import Probe


@click.command(cls=Command)
@click.option("--live", is_flag=True, help="Send one query to each platform that is set up. A paid one charges for it.")
def doctor(live: bool) -> Reply:
    """Say what is missing from the set-up, and how to fix it."""
    project = current_project()
    findings = check_all(project)
    try:
        # Imported late: it needs the dependencies whose absence this command must be able to report.
        from deepcite.search.probe import probe_platforms

        probes = probe_platforms(live, project)
    except ImportError as error:
        fix = findings["dependencies"].fix or "install the dependencies again"
        probes, findings["search"] = [], Finding("fail", str(error), fix)
    except DeepciteError as error:
        probes, findings["search"] = [], Finding("fail", str(error), "mend that setting")
    findings |= {f"search: {probe.platform}": _platform_finding(probe) for probe in probes}
    counts = Counter(finding.status for finding in findings.values())
    data = {
        "ok": not counts["fail"],
        "checks": [{"name": name, **vars(finding)} for name, finding in findings.items()],
        "platforms": [probe.to_json() for probe in probes],
    }
    lines = [_line(name, finding) for name, finding in findings.items()]
    if said := [f"{probe.platform}: {probe.message}" for probe in probes if probe.live == "failed"]:
        lines.append(fence("\n".join(said)))
    lines.append(f"{counts['fail']} failed, {counts['warn']} warned, {counts['pass']} passed, {counts['skip']} skipped")
    return Reply(data, "\n".join(lines), ok=not counts["fail"])


def _platform_finding(probe: "Probe") -> Finding:
    if probe.live == "failed":
        return Finding("warn", "the query failed", "see its message below, and check the key, address and network")
    if probe.live == "empty":
        return Finding("warn", probe.message, "try `deepcite search --platform` with a query of your own")
    return Finding("pass" if probe.live else "skip", probe.message)


def _line(name: str, finding: Finding) -> str:
    return f"{finding.status.upper()} {name}: {finding.message}" + (f"\n     fix: {finding.fix}" if finding.fix else "")
