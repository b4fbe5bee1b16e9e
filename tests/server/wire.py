"""A bare HTTP client that holds every reply to the contract."""

import http.client
import json
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from . import contract

BOUNDARY = "a-boundary-that-no-test-file-holds"


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: object


@dataclass
class Api:
    url: str
    key: str | None
    headers: dict = field(default_factory=dict)

    def send(self, line, body=None, headers=None):
        """`line` is a method and a path. A body that is not bytes goes as JSON."""
        method, path = line.split()
        sent = {"Content-Type": "application/json", **self.headers, **(headers or {})}
        if self.key:
            sent["Authorization"] = f"Bearer {self.key}"
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=120)
        try:
            connection.request(method, path, data, sent)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        if text and "json" not in response.headers.get("Content-Type", ""):
            assert response.status < 400, text
            return Reply(response.status, response.headers, text)
        reply = Reply(response.status, response.headers, json.loads(text) if text else None)
        contract.check(method, path.split("?")[0], reply.status, reply.body)
        return reply

    def __call__(self, line, status=200, /, **body):
        reply = self.send(line, body or None)
        assert reply.status == status, reply.body
        return reply.body

    def upload(self, line, name, content, media_type="application/octet-stream", **fields):
        opening = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
        parts = [f'{opening}"{key}"\r\n\r\n{value}\r\n' for key, value in fields.items()]
        parts.append(f'{opening}"file"; filename="{name}"\r\nContent-Type: {media_type}\r\n\r\n')
        body = "".join(parts).encode() + content + f"\r\n--{BOUNDARY}--\r\n".encode()
        return self.send(line, body, {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"})

    def current(self, tag):
        """The text of a container's current memories, joined."""
        listed = self("POST /v4/memories/list", containerTags=[tag], limit=100)
        return "\n".join(entry["memory"] for entry in listed["memoryEntries"])


def checking_http_client():
    """For the official Python clients. It sees each reply before they do."""
    import httpx

    def check(response):
        response.read()
        body = response.json() if response.content else None
        contract.check(response.request.method, response.request.url.path, response.status_code, body)

    return httpx.Client(event_hooks={"response": [check]}, trust_env=False, timeout=120)
