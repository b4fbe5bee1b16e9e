"""A local server that speaks OpenAI's, Ollama's and Anthropic's protocols, and refuses what they would refuse."""

import contextlib
import json
import re
import select
import threading
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-canary-7Hq2ZxV9mW4pLk81"
MODEL = "mock-model"
PATHS = {
    "/v1/chat/completions": "openai",
    "/v1/embeddings": "openai",
    "/openai/deployments/d/chat/completions?api-version=2024-10-21": "openai",
    "/api/chat": "ollama",
    "/api/embed": "ollama",
    "/v1/messages": "anthropic",
}
# A task is known by the last field of its schema.
TASKS = {"facts": "extract", "verdicts": "judge", "matches": "pick", "queries": "rewrite", "answer": "answer"}
TASKS |= {"inferences": "infer", "same": "merge", "summary": "summarise"}
CUT_OFF = {"openai": "length", "ollama": "length", "anthropic": "max_tokens"}


@dataclass
class Raw:
    """A reply that is sent as it is."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Text:
    """What the model wrote, and why it stopped."""

    text: str | None
    stop: str | None = None
    refusal: str | None = None


class Drip:
    """A body that comes a byte at a time and never ends."""


@dataclass
class Call:
    task: str
    input: object
    body: dict


def error(status, message="failed", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def fact(passage, quote, text=None, kind="fact"):
    return {"passage": passage, "quote": quote, "fact": text or f"Noted: {quote}.", "kind": kind, "permanent": False}


def first_person_facts(shown):
    """One fact for each sentence that starts with I or My."""
    found = ((each["id"], re.findall(r"\b(?:I|My) [^.?!]+(?=\.)", each["text"])) for each in shown["passages"])
    return {"facts": [fact(passage, quote) for passage, quotes in found for quote in quotes]}


def verdicts(**relation_by_word):
    """A judge that gives each stored memory the relation of a word in it."""

    def judge(shown):
        pairs = [(each, word) for each in shown["memories"] for word in relation_by_word if word in each["text"]]
        return {"verdicts": [{"id": each["id"], "relation": relation_by_word[word]} for each, word in pairs]}

    return judge


def check_schema(schema):
    assert set(schema) <= {"type", "properties", "required", "additionalProperties", "items", "enum"}, schema
    if schema["type"] == "object":
        assert schema["additionalProperties"] is False and set(schema["required"]) == set(schema["properties"])
    for inner in [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]:
        check_schema(inner)


def read_chat(provider, body):
    """The schema and the user's message of a request that the provider would accept."""
    roles = [message["role"] for message in body["messages"]]
    if provider == "openai":
        # As a reasoning model: no temperature and no max_tokens.
        assert set(body) - {"reasoning_effort"} == {"model", "messages", "max_completion_tokens", "response_format"}
        wanted = body["response_format"]["json_schema"]
        assert body["response_format"]["type"] == "json_schema" and wanted["strict"] is True
        assert re.fullmatch(r"[\w-]{1,64}", wanted["name"]) and roles == ["system", "user"]
        schema = wanted["schema"]
    elif provider == "ollama":
        options, schema = body["options"], body["format"]
        assert body["stream"] is body["think"] is False and options["temperature"] == 0 and roles == ["system", "user"]
        assert len(json.dumps(body["messages"])) / 4 + options["num_predict"] <= options["num_ctx"]
    else:
        assert set(body) == {"model", "system", "messages", "max_tokens", "output_config"} and roles == ["user"]
        assert body["output_config"]["format"]["type"] == "json_schema"
        schema = body["output_config"]["format"]["schema"]
    assert schema["type"] == "object"
    check_schema(schema)
    return schema, json.loads(body["messages"][-1]["content"])


def chat_reply(provider, said):
    if provider == "openai":
        message = {"role": "assistant", "content": said.text, "refusal": said.refusal}
        choices = [{"index": 0, "message": message, "finish_reason": said.stop or "stop"}]
        return {"choices": choices, "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
    if provider == "ollama":
        message = {"role": "assistant", "content": said.text}
        counts = {"prompt_eval_count": 100, "eval_count": 10}
        return {"message": message, "done": True, "done_reason": said.stop or "stop", **counts}
    blocks = [{"type": "thinking", "thinking": '{"facts": []}'}, {"type": "text", "text": said.text}]
    usage = {"input_tokens": 100, "output_tokens": 10}
    return {"content": blocks, "stop_reason": said.stop or "end_turn", "usage": usage}


def embedding_reply(provider, vectors):
    if provider == "ollama":
        return {"embeddings": vectors, "prompt_eval_count": 7}
    backwards = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)][::-1]
    return {"data": backwards, "usage": {"prompt_tokens": 7}}


class Mock:
    """`on[task]` makes the replies. `script` holds replies, or functions that make one, to use up first."""

    def __init__(self, tls=None):
        self.calls, self.script, self.violations = [], [], []
        self.key, self.dimensions, self.synonyms = KEY, 96, {}
        self.on = {
            "extract": first_person_facts,
            "judge": verdicts(),
            "rewrite": lambda _: {"queries": []},
            "infer": lambda _: {"inferences": []},
            "merge": lambda _: {"same": []},
            "summarise": lambda _: {"summary": "A summary."},
            "embed": lambda texts: [self.vector(text) for text in texts],
        }
        self.open = threading.Event()
        self.open.set()
        self.waiting = self.hung_up = 0
        self.lock = threading.Lock()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.mock = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.open.set()
        self.server.shutdown()
        self.server.server_close()
        assert not self.violations

    def asked(self, task):
        return [call.input for call in self.calls if call.task == task]

    def vector(self, text):
        """A bag of words on top of a large part that all texts share, as in many real models."""
        vector = [4 / self.dimensions**0.5] * self.dimensions
        for word in re.findall(r"\w{4,}", text.lower()):
            vector[zlib.crc32(self.synonyms.get(word, word).encode()) % self.dimensions] += 1
        return vector

    @contextlib.contextmanager
    def stalled(self):
        """Requests wait until the block ends."""
        self.open.clear()
        try:
            yield
        finally:
            self.open.set()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        try:
            reply = self.answer(self.server.mock)
        except Exception as problem:
            self.server.mock.violations.append(repr(problem))
            reply = error(400, repr(problem))
        with contextlib.suppress(OSError):
            self.send(reply)

    def answer(self, mock):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        provider = PATHS[self.path]
        assert self.headers["content-type"] == "application/json"
        assert provider != "anthropic" or self.headers["anthropic-version"] == "2023-06-01"
        if "embed" in self.path:
            task, shown = "embed", body["input"]
            assert 0 < len(shown) <= 2048 and all(0 < len(text) <= 4 * 8192 for text in shown)
        else:
            schema, shown = read_chat(provider, body)
            task = TASKS[list(schema["properties"])[-1]]
        mock.calls.append(Call(task, shown, body))

        header = "x-api-key" if provider == "anthropic" else "api-key" if "deployments" in self.path else None
        key = self.headers[header] if header else self.headers.get("authorization", "").partition("Bearer ")[2]
        if provider != "ollama" and key != mock.key:
            return error(401, f"Incorrect API key provided: {key}", code="invalid_api_key")
        if body["model"] != MODEL:
            return error(404, f"The model {body['model']} does not exist for {key}", code="model_not_found")
        if not self.wait(mock, mock.open.is_set):
            return Raw(499)
        with mock.lock:
            reply = mock.script.pop(0) if mock.script else mock.on[task]
        reply = reply(shown) if callable(reply) else reply
        if isinstance(reply, Raw | Drip):
            return reply
        if task == "embed":
            return Raw(200, embedding_reply(provider, reply))
        return Raw(200, chat_reply(provider, reply if isinstance(reply, Text) else Text(json.dumps(reply))))

    def wait(self, mock, is_over):
        """False if the client hangs up first."""
        with mock.lock:
            mock.waiting += 1
        is_gone = False
        while not (is_gone or is_over()):
            is_gone = bool(select.select([self.connection], [], [], 0.02)[0])
        with mock.lock:
            mock.waiting -= 1
            mock.hung_up += is_gone
        return not is_gone

    def send(self, reply):
        if isinstance(reply, Drip):
            self.send_response(200)
            self.send_header("content-length", "100000")
            self.end_headers()
            self.wait(self.server.mock, lambda: not self.wfile.write(b" "))
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {"content-length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
