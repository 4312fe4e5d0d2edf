"""A memory's Markdown file. It is derived from graph.json, down to a line below which a person may write."""

import re
from collections.abc import Iterator, Mapping
from textwrap import indent

from deepcite.files import read_text, write_text
from deepcite.graph.memory import TYPES, Memory, is_own, memory_of
from deepcite.graph.store import Node, knowledge_path
from deepcite.runs.directory import Project
from deepcite.text.fence import fence, printable

MEMORY_ID = re.compile(r"mem-([0-9]{1,18})")
OWN_NOTES = "\n<!-- deepcite rewrites what is above this line, and keeps what is below. -->\n"
# Enough to keep text from becoming a tag, a link or an image.
_MARKUP = re.compile(r"\\|<(?=\S)|\](?=[(:])")


def note_path(kind: str, memory_id: str) -> str:
    return f"memories/{kind}s/{memory_id}.md"


def write_notes(project: Project, memories: Mapping[str, Node]) -> None:
    for memory_id, node in memories.items():
        memory = memory_of(memory_id, node)
        # The path is made here and never read from the node: a cloned graph must not choose where we write.
        if not (is_own(node) and MEMORY_ID.fullmatch(memory_id) and memory.type in TYPES):
            continue
        path = knowledge_path(project, note_path(memory.type, memory_id))
        before = read_text(path) if path.exists() else OWN_NOTES
        _, divider, below = before.partition(OWN_NOTES.rstrip())
        text = _front_matter(memory, node) + "\n\n".join(_body(memory)) + "\n" + divider + below
        # Without the dividing line, someone has made the whole file their own.
        if divider and text != before:
            write_text(path, text)


def _front_matter(memory: Memory, node: Node) -> str:
    import yaml

    fields = {"id": memory.id, "type": memory.type, "summary": _line(memory.summary), "status": memory.status}
    standing = {"imported": memory.imported, "unchecked": memory.unchecked}
    kept = {key: node.get(key) for key in ("confidence", "created", "last_validated")}
    lists = {"concepts": list(map(_line, memory.concepts)), "runs": list(map(_line, memory.runs))}
    text = yaml.safe_dump(fields | standing | kept | lists, allow_unicode=True, sort_keys=False, width=10_000)
    return f"---\n{text}---\n\n"


def _body(memory: Memory) -> Iterator[str]:
    yield "# " + _MARKUP.sub(r"\\\g<0>", _line(memory.summary))
    if memory.withdrawn:
        yield "Withdrawn: the report that gave this finding was reopened, and shipped again without it."
    elif memory.imported:
        yield "Imported and unchecked: it comes from a report whose claims deepcite did not check."
    elif memory.status == "stale":
        yield "Stale: a recheck found that its evidence has changed."
    if memory.evidence:
        yield "## Evidence"
        yield indent(fence("\n\n".join(map(evidence_text, memory.evidence))), "    ")


def evidence_text(entry: Node) -> str:
    lines = [
        f"{entry.get('title') or 'Untitled'}: {entry.get('url')}",
        f"run {entry['run']}, passage {entry.get('passage')}, fetched {entry.get('fetched')}",
        f"sha256 {entry.get('sha256')}",
        str(entry.get("excerpt")),
    ]
    if entry.get("changed"):
        lines.append(f"Found changed on {entry['changed']}: {entry.get('reason')}")
    return "\n".join(map(_line, lines))


def _line(text: str) -> str:
    return printable(" ".join(text.split()))
