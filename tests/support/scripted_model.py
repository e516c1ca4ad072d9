"""A stand-in for a model's API on loopback. It plays a script, one step for each request, and keeps what it is sent."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

_MOST_UNSCRIPTED = 10


class ToolCall(NamedTuple):
    name: str
    arguments: object


class ScriptedModel(ThreadingHTTPServer):
    """A step is a `ToolCall`, or a text that ends the turn. Past the script's end, the model says "Done."."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.play([])
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def play(self, steps):
        self.steps, self.requests = list(steps), []

    def heard(self, index):
        """Every text in one request."""
        return "\n".join(_texts(self.requests[index]))

    def answer_to(self, index):
        """What the agent told the model about one step: the texts that are new in the request after it."""
        earlier = list(_texts(self.requests[index]))
        later = list(_texts(self.requests[index + 1]))
        for text in earlier:
            if text in later:
                later.remove(text)
        return "\n".join(later)

    def next_step(self, request):
        self.requests.append(request)
        index = len(self.requests) - 1
        return self.steps[index] if index < len(self.steps) else "Done."


def _texts(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        events_for = next((api for ending, api in _APIS.items() if path.endswith(ending)), None)
        # An agent that does not take "Done." for an end would ask for ever.
        if not events_for or len(self.server.requests) > len(self.server.steps) + _MOST_UNSCRIPTED:
            self.send_error(400)
            return
        step = self.server.next_step(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events_for(step, f"call_{len(self.server.requests)}"):
            name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            self.wfile.write(f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *arguments):
        pass


def _messages(step, call_id):
    if isinstance(step, ToolCall):
        block = {"type": "tool_use", "id": call_id, "name": step.name, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}, "tool_use"
    else:
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "m", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(step, call_id):
    if isinstance(step, ToolCall):
        item = {"type": "custom_tool_call", "call_id": call_id, "name": step.name, "input": step.arguments}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    return [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call_id}},
    ]


def _generated_content(step, call_id):
    part = {"functionCall": {"name": step.name, "args": step.arguments}} if isinstance(step, ToolCall) else None
    content = {"role": "model", "parts": [part or {"text": step}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


def _chat_completions(step, call_id):
    if isinstance(step, ToolCall):
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}
    else:
        delta = {"content": step}
    chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 1, "model": "m"}
    reason = "tool_calls" if isinstance(step, ToolCall) else "stop"
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
        "[DONE]",
    ]


_APIS = {
    "/messages": _messages,
    "/responses": _responses,
    ":streamGenerateContent": _generated_content,
    "/chat/completions": _chat_completions,
}
