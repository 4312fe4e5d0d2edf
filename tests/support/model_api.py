"""A stand-in for the Messages API on loopback, which plays scripts in place of a model.

A script is a generator. It gets the first Turn of a conversation, yields each reply, and receives the next Turn:

    def writer(turn):
        turn = yield tool("Bash", command="deepcite run list")
        yield f"I saw {turn.result.text}"

    api.play(writer, when="text in the conversation's prompt")

A reply is text, a tool call, a list of those, or a Failure. A script that has ended answers "Done."
"""

import json
import threading
import uuid
from dataclasses import dataclass

from support.sites import Sites


def tool(name, /, **arguments):
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": arguments}


def bash(command):
    return tool("Bash", command=command)


@dataclass(frozen=True)
class Failure:
    """An HTTP error in place of a reply."""

    status: int
    kind: str = "api_error"


@dataclass(frozen=True)
class ToolResult:
    text: str
    is_error: bool


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content):
    return "\n".join(block["text"] for block in _blocks(content) if block["type"] == "text")


@dataclass(frozen=True)
class Turn:
    """One request to the model."""

    body: dict
    agent_id: str | None  # None for the main conversation

    @property
    def system(self):
        return _text(self.body.get("system"))

    @property
    def tools(self):
        return [entry["name"] for entry in self.body.get("tools", [])]

    @property
    def _new_blocks(self):
        messages = self.body["messages"]
        last_reply = max((index for index, entry in enumerate(messages) if entry["role"] == "assistant"), default=-1)
        return [block for message in messages[last_reply + 1 :] for block in _blocks(message["content"])]

    @property
    def text(self):
        """What has been said since the model last spoke, apart from tool results."""
        return _text(self._new_blocks)

    @property
    def results(self):
        return [
            ToolResult(_text(block.get("content")), bool(block.get("is_error")))
            for block in self._new_blocks
            if block["type"] == "tool_result"
        ]

    @property
    def result(self):
        (only,) = self.results
        return only


class ModelApi:
    def __init__(self):
        self.turns = []
        self.input_tokens, self.output_tokens = 100, 10  # reported for each reply
        self._scripts, self._playing, self._errors = [], {}, []
        self._lock = threading.Lock()
        self._sites = Sites()
        self._sites.route("/v1/messages", self._answer)
        self._sites.route("/v1/messages/count_tokens", self._count_tokens)
        self.url = self._sites.origin()

    def play(self, script, when=""):
        """Play `script` in each new conversation whose prompts hold `when`. A script added later is tried first."""
        self._scripts.insert(0, (when, script))

    def forget_conversations(self):
        self._playing.clear()

    def raise_script_errors(self):
        """A script runs in the server's thread, where its assertions would go unseen."""
        if self._errors:
            raise self._errors.pop(0)

    def close(self):
        self._sites.close()

    def _count_tokens(self, handler):
        handler.send({"input_tokens": len(handler.seen.body) // 4})

    def _answer(self, handler):
        headers = handler.seen.headers
        turn = Turn(handler.seen.json, headers.get("x-claude-code-agent-id"))
        self.turns.append(turn)
        try:
            reply = self._reply((headers.get("x-claude-code-session-id"), turn.agent_id), turn)
        except StopIteration:
            reply = "Done."
        except Exception as error:
            self._errors.append(error)
            reply = "The script failed."
        if isinstance(reply, Failure):
            error = {"type": "error", "error": {"type": reply.kind, "message": "scripted failure"}}
            handler.send(error, status=reply.status, retry_after="0")
        else:
            self._send(handler, turn, reply)

    def _reply(self, conversation, turn):
        if turn.tools == ["web_search"]:  # The client's WebSearch tool asks the API to search.
            return "The stand-in has no web to search."
        with self._lock:
            started = conversation in self._playing
            if not started:
                fitting = (script for when, script in self._scripts if when in turn.text or when in turn.system)
                self._playing[conversation] = next(fitting)(turn)
            playing = self._playing[conversation]
        return playing.send(turn if started else None)

    def _send(self, handler, turn, reply):
        parts = reply if isinstance(reply, list) else [reply]
        blocks = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": turn.body["model"],
            "content": blocks,
            "stop_reason": "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn",
            "usage": {"input_tokens": self.input_tokens, "output_tokens": self.output_tokens},
        }
        if not turn.body.get("stream"):
            return handler.send(message)
        events = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in _stream(message))
        return handler.send("".join(events), "text/event-stream")


def _stream(message):
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    yield {"type": "message_stop"}
