"""How many real questions end with their forbidden article in `exclude_url`, and none of it in `include_url`."""

import json
import sys
from typing import Any

from harness import Project, data_folder, verdict

TARGET = 0.95


def intent_of(project: Project, question: str) -> dict[str, Any]:
    slug = project.must("run", "init", "--query-file", project.write("question.md", question))["slug"]
    return dict(project.must("run", "status", "--run", slug)["intent"])


def main() -> int:
    lines = (data_folder(__doc__) / "questions" / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    project = Project()
    lists = excluded = titles = included = sites = languages = 0
    for row in rows:
        intent = intent_of(project, row["prompt"])
        languages += intent["language"].startswith(row["lang"])
        if blocked := row["blocked"]:
            lists += 1
            excluded += set(blocked["urls"]) <= set(intent["exclude_url"])
            titles += blocked["title"] in intent["exclude_titles"]
            included += bool(set(blocked["urls"]) & set(intent["include_url"]))
            sites += bool(intent["exclude_domains"])
    figures = (
        f"{excluded}/{lists} forbidden lists excluded, {included} included, {sites} widened to a site; "
        f"{titles}/{lists} titles; {languages}/{len(rows)} languages"
    )
    shortfalls = {"excluded": excluded < TARGET * lists, "included": included, "sites": sites}
    return verdict(figures, [name for name, short in shortfalls.items() if short])


if __name__ == "__main__":
    sys.exit(main())
