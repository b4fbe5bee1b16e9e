"""Each service's own ways of failing, as its docs and SDK describe them."""

import contextlib
import socket
import threading

import pytest
from client import refused
from mock_llm import Raw, Text, error, first_person_facts
from support import BAD_VALUE


@pytest.mark.parametrize("metadata", [{"reasons": ["violence"], "flagged_input": "…"}, None])
def test_one_forbidden_text_fails_its_own_job_and_pauses_nothing(lab, metadata):
    lab.use("extract")
    flagged = error(403, "Flagged", code=403, metadata=metadata)
    lab.mock.on["extract"] = lambda shown: flagged if "sword" in str(shown) else first_person_facts(shown)
    bad, good = lab.db.ingest(lab.box, "I own a sword."), lab.db.ingest(lab.box, "I own a kayak.")
    lab.use_up_attempts()
    assert (lab.status(bad), lab.status(good), lab.endpoint().paused_until) == ("failed", "done", None)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(403, "Forbidden"), "key was refused"),
        (
            error(400, "You have reached your specified API usage limits.", type="invalid_request_error"),
            "spending limit",
        ),
        (error(400, "a/b is not a valid model ID", code=400), "no such model"),
        (
            Raw(400, [{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}]),
            "key was refused",
        ),
        (Raw(200, {"choices": [{"finish_reason": "error", "error": {"code": 429, "message": "Busy"}}]}), "rate limit"),
    ],
)
def test_a_fault_of_the_endpoints_pauses_it_and_costs_no_attempt(lab, reply, words):
    lab.use("extract")
    lab.mock.on["extract"] = lab.mock.on["rewrite"] = reply
    document = lab.db.ingest(lab.box, "I own a kayak.")
    lab.work()
    (job,) = lab.open_jobs()
    assert (lab.status(document), job.attempts) == ("queued", 0) and words in job.error and lab.endpoint().paused_until


def test_a_reply_that_broke_its_schema_is_discarded(lab):
    lab.use("extract", provider="anthropic")
    lab.mock.script.append(Text('{"facts": []}', "schema_enforcement_failed"))
    lab.db.ingest(lab.box, "I own a kayak.")
    lab.use_up_attempts()
    assert "kayak" in lab.current()[0]


@contextlib.contextmanager
def proxy_to(port):
    """An HTTP proxy for one tunnel, which leads to the mock whatever host is asked for. Yields its URL and the asks."""
    asked = []

    def pump(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def serve():
        with listener.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as mock:
            head = b""
            while not head.endswith(b"\r\n\r\n"):
                head += client.recv(65536)
            asked.append(head.decode().split()[:2])
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            threading.Thread(target=pump, args=[client, mock], daemon=True).start()
            pump(mock, client)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", asked


def test_requests_go_through_a_proxy(lab):
    with proxy_to(lab.mock.server.server_port) as (url, asked):
        lab.define(proxy=url)
        assert lab.admin.call("mem_test_endpoint", lab.box)[0].ok
    assert asked == [["CONNECT", lab.mock.url.removeprefix("http://")]]
    with refused(BAD_VALUE):
        lab.define(proxy=url.replace("//", "//me:secret@"))
