"""Defining, testing and choosing endpoints, and what the HTTP client will not do."""

import contextlib
import socket
import ssl
import subprocess
from pathlib import Path

import psycopg
import pytest
from client import eventually, refused
from llm_support import PROVIDERS, Lab
from mock_llm import KEY, MODEL, Drip, Mock, Raw, Text, error
from support import BAD_VALUE, NO_ACCESS, WRONG_STATE, configure

from devtools.cluster import PRELOAD, throwaway


def verdict(lab, **options):
    (row,) = lab.admin.call("mem_test_endpoint", lab.box, options=options)
    return row


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_protocol_is_spoken_and_counted(lab, provider):
    lab.define(provider)
    assert verdict(lab).ok
    row = lab.endpoint()
    assert (row.calls, row.failures, row.input_tokens, row.output_tokens, row.last_error) == (1, 0, 100, 10, None)
    assert row.mean_latency_ms > 0


def test_azure_gets_its_own_header_and_parameters_are_passed_on(lab):
    url = f"{lab.mock.url}/openai/deployments/d?api-version=2024-10-21"
    lab.define(url=url, parameters={"reasoning_effort": "low"})
    assert verdict(lab).ok
    assert lab.mock.calls[0].body["reasoning_effort"] == "low"


def test_only_a_superuser_manages_endpoints(lab, connect, new_role, new_database):
    role = new_role()
    name = new_database(f"OWNER {role}")
    connect("postgres", name).run("CREATE EXTENSION memory CASCADE")
    lab.define()
    for client in [lab.db, connect(role, name)]:
        with refused(NO_ACCESS):
            client.call("mem_set_endpoint", "mine", "openai", lab.mock.url, MODEL)
        for function in ["mem_test_endpoint", "mem_drop_endpoint", "mem_set_embedding_model"]:
            with refused(NO_ACCESS):
                client.call(function, lab.box)
    assert not lab.db.rows("SELECT name FROM memory.endpoints") and not lab.mock.calls


def test_a_bad_definition_is_refused_without_echoing_a_key(lab):
    good = {"name": lab.box, "provider": "openai", "url": lab.mock.url, "model": MODEL}
    for change in [
        {"key_env": KEY},
        {"url": lab.mock.url.replace("//", f"//me:{KEY}@")},
        {"url": f"{lab.mock.url}/v1?key={KEY}"},
        {"url": lab.mock.url.replace("http", "ftp")},
        {"provider": "other"},
        {"name": "builtin"},
        {"options": {"key": KEY}},
        {"options": {"key_file": KEY}},
        {"options": {"concurrency": 0}},
        {"options": {"context_tokens": 4096, "max_tokens": 4000}},
    ]:
        with refused(BAD_VALUE) as caught:
            lab.admin.call("mem_set_endpoint", **{**good, **change})
        assert KEY not in str(caught.value)


def test_settings_name_only_endpoints_that_are_open_to_them(lab):
    with refused("42704"):
        configure(lab.db, lab.box, llm=lab.box)
    lab.define(containers=[lab.box])
    with refused(NO_ACCESS):
        configure(lab.db, f"{lab.box}*", llm_tasks={"judge": lab.box})
    with refused(BAD_VALUE):
        configure(lab.db, lab.box, llm_tasks={"dance": lab.box})
    configure(lab.db, lab.box, llm=lab.box)
    with refused(WRONG_STATE):
        lab.admin.call("mem_drop_endpoint", lab.box)

    lab.define(containers=["other"])
    lab.db.ingest(lab.box, "I live in Leeds.")
    lab.work()
    assert lab.current() == ["User lives in Leeds."] and not lab.mock.calls
    configure(lab.db, lab.box, llm=None)
    lab.admin.call("mem_drop_endpoint", lab.box)
    assert not lab.admin.rows("SELECT name FROM memory.endpoints WHERE name = %s", lab.box)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(429, code="insufficient_quota"), "out of credit"),
        (error(400, "Your credit balance is too low to access the API"), "out of credit"),
        (error(400, "Only 1 is supported", param="temperature"), "temperature): Only 1 is supported"),
        (error(529), "overloaded"),
        (error(200, code=502), "overloaded"),
        (Raw(200, "<html>"), "not in this provider's format"),
        (Raw(200, "x" * 2_000_000), "larger than"),
        (Text("Sure!"), "not the JSON"),
    ],
)
def test_the_test_says_what_is_wrong(lab, reply, words):
    lab.define()
    lab.mock.script.append(reply)
    row = verdict(lab)
    assert not row.ok and words in row.value and row.hint
    assert lab.endpoint().failures == 1


def test_a_missing_key_or_model_or_server_is_named(lab):
    lab.admin.call("mem_set_endpoint", lab.box, "openai", lab.mock.url, MODEL, "MEMORY_TEST_UNSET")
    assert "MEMORY_TEST_UNSET is not set" in verdict(lab).value
    lab.define(key_file=f"{lab.key_file}.absent")
    assert "key file" in verdict(lab).value and not lab.mock.calls
    lab.define(model="other")
    assert "no such model" in verdict(lab).value
    lab.define("anthropic")
    assert "no embedding" in verdict(lab, embedding=True).value
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        lab.define(url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "cannot reach" in verdict(lab).value


def test_a_redirect_is_not_followed(lab):
    with contextlib.closing(Mock()) as elsewhere:
        lab.define()
        lab.mock.on["rewrite"] = Raw(307, headers={"location": f"{elsewhere.url}/v1/chat/completions"})
        assert "redirect" in verdict(lab).value and not elsewhere.calls


def test_the_key_is_in_no_error_table_log_or_dump(lab, server):
    lab.use(model="other")
    shown = [verdict(lab).value]
    lab.define()
    lab.mock.script.append(error(400, f"bad {KEY[:12]}***", code=KEY, param=KEY))
    lab.db.ingest(lab.box, "I live in Leeds.")
    lab.work()
    lab.mock.key = "rotated"
    shown += [verdict(lab).value, lab.open_jobs(), lab.endpoint(), lab.admin.rows("SELECT setting FROM pg_settings")]
    dump = server.tool("pg_dump", lab.admin.url).stdout
    assert "[key]" in shown[0] and lab.key_file in dump and lab.open_jobs()[0].status == "failed"
    assert "canary" not in f"{shown} {dump} {server.log.read_text()}"


def threads(client):
    return len(list(Path(f"/proc/{client.connection.info.backend_pid}/task").iterdir()))


@pytest.mark.parametrize("stage", ["handshake", "waiting", "dripping"])
def test_a_call_is_cancelled_at_any_stage_and_leaves_nothing_behind(lab, stage):
    with socket.create_server(("127.0.0.1", 0)) as silent, contextlib.ExitStack() as stack:
        lab.define(url=f"https://127.0.0.1:{silent.getsockname()[1]}" if stage == "handshake" else None)
        lab.mock.on["rewrite"] = Drip()
        if stage == "waiting":
            stack.enter_context(lab.mock.stalled())
        lab.admin.run("SET statement_timeout = '1s'")
        with pytest.raises(psycopg.errors.QueryCanceled):
            verdict(lab)
        lab.admin.run("RESET statement_timeout")
        eventually(lambda: not lab.mock.waiting and (not Path("/proc").exists() or threads(lab.admin) == 1), 10)


def test_a_dripping_reply_ends_at_the_endpoints_own_deadline(lab):
    lab.define(timeout_seconds=1)
    lab.mock.script.append(Drip())
    assert "timed out after 1 s" in verdict(lab).value


def test_counts_are_added_up_without_making_callers_wait(lab, connect):
    lab.use("rewrite")
    other = connect(url=lab.db.url)
    other.run("SET lock_timeout = '2s'")
    with lab.db.connection.transaction():
        for _ in range(55):
            other.search(lab.box, "x", rewrite=True)
            lab.db.search(lab.box, "x", rewrite=True)
    assert (lab.endpoint().calls, lab.endpoint().input_tokens) == (110, 11_000)
    lab.work()
    assert (lab.endpoint().calls, lab.endpoint().input_tokens) == (110, 11_000)
    assert not lab.admin.rows("SELECT FROM memory_store.endpoint_calls")


def certified(pg_config, folder, name):
    """A mock behind TLS, and its self-signed certificate."""
    key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -addext subjectAltName=IP:127.0.0.1"
    arguments = [*request.split(), "-addext", "basicConstraints=CA:FALSE", "-subj", f"/CN={name}"]
    openssl = pg_config.parent / "openssl"
    subprocess.run([openssl, *arguments, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return Mock(context), certificate


def test_the_worker_calls_over_tls_with_a_key_from_the_environment(pg_config, server, connect, monkeypatch, box):
    (trusted, root), (stranger, _) = (certified(pg_config, server.folder, name) for name in ["trusted", "stranger"])
    monkeypatch.setenv("SSL_CERT_FILE", str(root))
    monkeypatch.setenv("MEMORY_TEST_KEY", KEY)
    with (
        contextlib.closing(trusted),
        contextlib.closing(stranger),
        throwaway(pg_config, PRELOAD | {"fsync": "off"}) as cluster,
    ):
        admin = connect(url=cluster.create_database("one"))
        lab = Lab(admin, admin, box, trusted, "")
        admin.call("mem_set_endpoint", box, "openai", stranger.url, MODEL, "MEMORY_TEST_KEY")
        assert "TLS failed" in verdict(lab).value and not stranger.calls

        admin.call("mem_set_endpoint", box, "openai", trusted.url, MODEL, "MEMORY_TEST_KEY")
        configure(admin, None, llm_tasks={"extract": box})
        document = admin.ingest(box, "I live in Leeds.")
        eventually(lambda: lab.status(document) == "done")
        assert lab.current() == ["Noted: I live in Leeds."]

        with trusted.stalled():
            admin.ingest(box, "I keep bees.")
            eventually(lambda: trusted.waiting)
            activity = "SELECT xact_start, backend_xmin FROM pg_stat_activity WHERE query = 'extract'"
            assert admin.rows(activity) == [(None, None)]
            admin.run("CREATE DATABASE unrelated")
            admin.run("DROP DATABASE unrelated")
            assert trusted.waiting
            cluster.stop()
        assert KEY not in cluster.log.read_text()
