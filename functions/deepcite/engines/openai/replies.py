"""A chat completion's text and tool calls, and the output file in that text."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from deepcite.engines.model import BadOutput
from deepcite.files import json_text
from deepcite.text import lenient_json

# Some chat templates put the opening tag in the prompt, so that a reply has only the closing one.
_THINKING = re.compile(r"\A.*?</(think|thinking|reasoning)>|\A\s*<(?:think|thinking|reasoning)>.*", re.DOTALL)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON, if the model managed it

    def to_json(self) -> dict[str, Any]:
        return {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": self.arguments}}


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[ToolCall, ...]
    is_cut: bool


def read_reply(completion: Mapping[str, Any]) -> Reply:
    choice = completion["choices"][0]
    content, calls = choice["message"].get("content") or "", choice["message"].get("tool_calls")
    if isinstance(content, list):
        content = "".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    listed = [call for call in calls if isinstance(call, dict)] if isinstance(calls, list) else []
    text = _THINKING.sub("", str(content).lstrip("\ufeff").replace("\r\n", "\n"), count=1).strip()
    is_cut = choice.get("finish_reason") in ("length", "content_filter")
    return Reply(text, tuple(_call(*pair) for pair in enumerate(listed)), is_cut)


def _call(number: int, call: Mapping[str, Any]) -> ToolCall:
    function = call["function"] if isinstance(call.get("function"), dict) else {}
    arguments = function.get("arguments") or "{}"
    spelled = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(str(call.get("id") or f"call_{number}"), str(function.get("name")), spelled)


def json_in(text: str) -> str:
    try:
        value = lenient_json.parse(text)
    except ValueError as error:
        raise BadOutput(f"the reply is not valid JSON: {error}") from error
    if not isinstance(value, dict):
        raise BadOutput("the reply must be one JSON object, in braces")
    return json_text(value)


def draft_in(text: str) -> str:
    """From the title on, without a remark before it or a code fence around it."""
    lines = text.split("\n")
    title = next((index for index, line in enumerate(lines) if line.startswith(("# ", "## "))), 0)
    opener = next((line.strip() for line in reversed(lines[:title]) if line.strip()), "")
    closers = [index for index, line in enumerate(lines) if index > title and set(line.strip()) == {opener[:1]}]
    end = closers[-1] if opener.startswith(("```", "~~~")) and closers else len(lines)
    return "\n".join(lines[title:end]).strip() + "\n"
