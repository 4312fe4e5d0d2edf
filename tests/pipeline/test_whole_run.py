import json

from support.harbour import QUESTION


def test_a_good_run_ships_a_numbered_report(harbour):
    harbour.through(6)
    report = harbour.read("report.md")
    print(report)
    assert harbour.resume()["next_step"] is None
    assert QUESTION in report
    assert "against a forecast of 3.5 million [1][2]." in report
    assert "early growth [3]. *(single source)*" in report
    assert "Demand is so far not" in report
    assert [line for line in report.splitlines() if line.startswith("## ")][-2:] == [
        "## Limits of this report",
        "## Sources",
    ]
    assert json.loads(harbour.read("ship.json"))["memories"] == ["mem-001", "mem-002"]
