"""A Messages API on loopback. It follows a script, and refuses what the real one refuses."""

import hashlib
import itertools
import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

_ids = itertools.count(1)
STALLS = {
    "silence": None,
    "pings": {"type": "ping"},
    "drip": {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "and "}},
}


def text(words):
    return {"type": "text", "text": words}


def thinking(words):
    return {"type": "thinking", "thinking": words}


def use(name, /, **arguments):
    return {"type": "tool_use", "id": f"toolu_{next(_ids):06}", "name": name, "input": arguments}


@dataclass
class Say:
    """A streamed reply. `fault` is (number of events to send first, "end" | "drop" | "overloaded" | a stall).

    The stalls last as long as the server: "silence", "pings", and "drip", which writes a word again and again.

    Streaming halts before the first piece that holds `hold_at`, until the server's `release` is set.
    """

    blocks: list
    stop: str | None = None
    usage: dict = field(default_factory=dict)
    pace: float = 0
    piece: int = 24
    fault: tuple | None = None
    hold_at: str | None = None


def say(*blocks, **options):
    return Say([text(block) if isinstance(block, str) else block for block in blocks], **options)


@dataclass
class Raw:
    body: bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


def error(status, kind, message, **headers):
    return Raw(json.dumps({"type": "error", "error": {"type": kind, "message": message}}).encode(), status, headers)


class MessagesServer(ThreadingHTTPServer):
    """`script` is a list of replies, or a function from the request to one. `violations` should stay empty."""

    request_queue_size = 256

    def __init__(self, script=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = script or []
        self.requests, self.headers, self.violations = [], [], []
        self.front_page = b""
        self.on_piece = lambda piece: None
        self.holding, self.release = threading.Event(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.release.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that hangs up in mid-stream is what Stop looks like."""

    def reply_to(self, request, headers):
        self.requests.append(request)
        self.headers.append(headers)
        if violation := next(violations(request), None):
            self.violations.append(violation)
            return error(400, "invalid_request_error", violation)
        if not self.script:
            self.violations.append("The script has no reply left.")
            return error(400, "invalid_request_error", self.violations[-1])
        reply = self.script if callable(self.script) else self.script.pop(0)
        return reply(request) if callable(reply) else reply


def signature(request, messages, words):
    bound = json.dumps([request.get("system"), request.get("tools"), messages, words])
    bound = bound.replace(', "cache_control": {"type": "ephemeral"}', "")  # markers may move
    return f"signed-{hashlib.sha256(bound.encode()).hexdigest()}"


def violations(request):
    messages = request["messages"]
    if {"temperature", "top_p", "top_k"} & set(request):
        yield "sampling parameters are not supported"
    if request.get("thinking", {}).get("type", "adaptive") != "adaptive":
        yield "thinking must be adaptive"
    if request.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "tool use cannot be forced"
    for tool in request.get("tools", []):
        if (
            not re.fullmatch(r"[\w-]{1,64}", tool["name"])
            or tool.get("input_schema", {}).get("type", "object") != "object"
        ):
            yield f"bad tool {tool['name']}"
    if json.dumps(request).count('"cache_control":') > 4:
        yield "at most 4 blocks may have cache_control"
    if messages[0]["role"] != "user":
        yield "the first message must be the user's"
    if messages[-1]["role"] != "user" and messages[-1]["content"][-1]["type"] == "text":
        yield "prefill is not supported"
    drops_stale = "block_binding" in request.get("thinking", {})
    asked, searching = [], set()
    for number, message in enumerate(messages):
        blocks = message["content"]
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield f"messages.{number}: content must not be empty or white space"
        if blocks and blocks[-1]["type"] in ("thinking", "redacted_thinking"):
            yield f"messages.{number}: the final block in an assistant message cannot be `thinking`"
        if number and message["role"] == messages[number - 1]["role"]:
            yield f"messages.{number}: roles must alternate"
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if sorted(results) != sorted(asked) or any(block["type"] != "tool_result" for block in blocks[: len(results)]):
            yield f"messages.{number}: each tool_use needs exactly one tool_result, first in the next message"
        if searching and message["role"] == "user" and len(results) < len(blocks):
            yield f"messages.{number}: a server tool call is unresolved"
        asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
        searching |= {block["id"] for block in blocks if block["type"] == "server_tool_use"}
        searching -= {block.get("tool_use_id") for block in blocks}
        for block in blocks:
            if None in block.values():
                yield f"messages.{number}: null in a {block['type']} block"
            ours = block["type"] == "thinking" and block["signature"].startswith("signed-") and not drops_stale
            if ours and block["signature"] != signature(request, messages[:number], block["thinking"]):
                yield f"messages.{number}: Invalid `signature` in `thinking` block."
    if asked:
        yield "the last tool_use has no tool_result"


def stream_events(reply, request):
    usage = {"input_tokens": len(json.dumps(request)) // 4, "output_tokens": len(json.dumps(reply.blocks)) // 4}
    usage |= reply.usage
    start = {
        "id": f"msg_{next(_ids)}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": [],
    }
    yield {"type": "message_start", "message": start | {"stop_reason": None, "usage": usage | {"output_tokens": 1}}}
    for index, block in enumerate(reply.blocks):
        kind, key, whole, empty = {
            "text": ("text_delta", "text", block.get("text"), {"text": ""}),
            "thinking": ("thinking_delta", "thinking", block.get("thinking"), {"thinking": "", "signature": ""}),
        }.get(block["type"], ("input_json_delta", "partial_json", json.dumps(block.get("input")), {"input": {}}))
        whole = block.get("raw", whole)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        deltas = [{"type": kind, key: whole[at : at + reply.piece]} for at in range(0, len(whole), reply.piece)]
        if block["type"] == "thinking":
            deltas.append({"type": "signature_delta", "signature": signature(request, request["messages"], whole)})
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    stop = reply.stop or ("tool_use" if any(block["type"] == "tool_use" for block in reply.blocks) else "end_turn")
    output = min(usage["output_tokens"], request["max_tokens"])
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": output}}
    yield {"type": "message_stop"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.send_whole(Raw(self.server.front_page, 200 if self.server.front_page else 404))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.reply_to(request, self.headers)
        self.send_whole(reply) if isinstance(reply, Raw) else self.stream(reply, request)

    def send_whole(self, reply):
        self.send_response(reply.status)
        kind = "text/event-stream" if reply.status == 200 else "application/json"
        for name, value in {"Content-Type": kind, "Content-Length": len(reply.body), **reply.headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(reply.body)

    def stream(self, reply, request):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        events, written = list(stream_events(reply, request)), ""
        count, fault = reply.fault or (len(events), "end")
        for event in events[: min(count, len(events) - 2) if reply.fault else None]:
            if event["type"] == "content_block_delta":
                piece = event["delta"].get("text", "")
                written += piece
                if reply.hold_at and reply.hold_at in written and not self.server.release.is_set():
                    self.server.holding.set()
                    self.server.release.wait(120)
                time.sleep(reply.pace)
                self.server.on_piece(piece)
            self.send_event(event)
        while fault in STALLS and not self.server.release.wait(0.02):
            if STALLS[fault]:
                self.send_event(STALLS[fault])
        if fault == "overloaded":
            self.send_event({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})
        if fault == "drop":
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def send_event(self, event):
        data = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def claude(home, monkeypatch):
    """The scripted API, with the product pointed at it. A request that breaks the API's rules fails the test."""
    with MessagesServer() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test-canary-key")
        monkeypatch.setenv("VQUANT_PROFILE", "full")
        monkeypatch.setenv("VQUANT_REVIEW", "off")
        monkeypatch.setattr("agent.loop.calls.BACKOFF_SECONDS", 0.001)
        yield server
    assert server.violations == []
