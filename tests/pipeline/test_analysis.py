import pytest

from support.harbour import Harbour

TOTAL = """
import csv, os
rows = list(csv.DictReader(open("004-1.csv")))
print(f"The quayside stops had {sum(int(row['Boardings']) for row in rows)} boardings in all.")
print("Keys seen:", [name for name in os.environ if "KEY" in name])
"""


@pytest.fixture
def with_table(harbour, monkeypatch):
    monkeypatch.setenv("DEEPCITE_ALLOW_CODE", "1")
    harbour.plan["analyses"] = [{"item": "Q1", "compute": "total boardings"}]
    harbour.through(1).prepare(2)
    harbour.must("sources", "add", harbour.project.write("stops.csv", "Stop,Boardings\nQuay,120\nPier,305\n"))
    return harbour


def analyse(harbour, script):
    return harbour.call(
        "analyse", "--script", harbour.project.write("sum.py", script), "--input", "004", "--title", "Boardings"
    )


def test_the_result_is_a_citable_source_and_the_script_sees_no_key(with_table, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "secret")
    assert with_table.resume()["tasks"][-1]["role"] == "analyst"
    (source,) = analyse(with_table, TOTAL).data["results"]
    text = with_table.must("sources", "show", "--id", source["id"])["text"]
    assert all(part in text for part in ("425 boardings", "Keys seen: []", "csv.DictReader", "stops.csv"))
    with_table.draft = with_table.draft.replace("Demand is", "The quayside stops had 425 boardings [005:1]. Demand is")
    assert "| computed |" in with_table.through(6).read("report.md")


def test_a_project_cannot_allow_code(project, sites):
    harbour = Harbour(project, sites, allow_code=True)
    harbour.plan["analyses"] = [{"item": "Q1", "compute": "total boardings"}]
    marker = project.root / "ran"
    assert "running code is off" in analyse(harbour, f"open({str(marker)!r}, 'w')").data["error"]
    assert not marker.exists()
    assert {task["role"] for task in harbour.through(1).resume()["tasks"]} == {"fetcher"}


@pytest.mark.parametrize(
    ("script", "seconds", "said"),
    [
        ("while True: pass", "0.3", "stopped after 0.3 s"),
        ("1 / 0", "30", "ZeroDivisionError"),
        ("", "30", "printed nothing"),
    ],
)
def test_a_script_that_fails_stores_nothing(with_table, monkeypatch, script, seconds, said):
    monkeypatch.setenv("DEEPCITE_CODE_TIMEOUT", seconds)
    assert said in analyse(with_table, script).data["error"]
    assert len(with_table.must("sources", "list")["sources"]) == 4
