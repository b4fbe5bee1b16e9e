"""The recipes of docs/agents.md that use SQL. The one that uses the server is in server/test_vendor_tools.py."""

import json
import subprocess
import sys

import pytest
import recipes
from frameworks import ANSWER, SAID
from support import as_stored, blocks, now_true, view

from devtools import clients
from devtools.home import ROOT

PAGE = ROOT / "docs" / "agents.md"
SHARED, *PYTHON = blocks(PAGE, "python")


def assert_remembered(db, box, prompts):
    assert ["Leeds" in prompt and "<memory-context>" in prompt for prompt in prompts] == [False, True]
    assert "peanuts" in now_true(db, box) and "User lives in the cloud" not in now_true(db, box)
    said = [(row.role, row.content) for row in view(db, "messages", box)]
    assert said.count(("user", SAID)) == 1 and said.count(("assistant", ANSWER)) == 2
    assert "memory-context" not in as_stored(db, box)


@pytest.mark.parametrize(("number", "framework"), list(enumerate(["langgraph", "openai_agents", "pydantic_ai"])))
def test_python(db, box, number, framework):
    done = subprocess.run(
        [sys.executable, recipes.__file__, framework, box],
        input=SHARED + PYTHON[number],
        env={"PYTHONPATH": clients.frameworks(), "DATABASE_URL": db.url},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert_remembered(db, box, json.loads(done.stdout.splitlines()[-1]))


def test_claude_code(db, box, server, tmp_path):
    hooks = json.loads(blocks(PAGE, "json")[0])["hooks"]
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude" / "memory.sql").write_text(blocks(PAGE, "pgsql")[0])

    def fire(name, session, url=db.url, **fields):
        env = {
            "PATH": f"{server.bin}:/bin",
            "DATABASE_URL": url,
            "MEMORY_CONTAINER": box,
            "CLAUDE_PROJECT_DIR": tmp_path,
        }
        event = json.dumps({"hook_event_name": name, "session_id": session, "cwd": "/", **fields}, ensure_ascii=False)
        command = hooks[name][0]["hooks"][0]["command"]
        return subprocess.run(command, shell=True, input=event, env=env, capture_output=True, text=True, check=False)

    prompts = []
    for session, text in recipes.CHATS:
        prompts.append(fire("UserPromptSubmit", session, prompt=text).stdout)
        stopped = fire("Stop", session, last_assistant_message=ANSWER, stop_hook_active=False)
        assert (stopped.returncode, stopped.stdout, stopped.stderr) == (0, "", "")
    assert_remembered(db, box, prompts)

    odd = "Zoë's `date` $(id) \\! :'container'\n\\q \"; --"
    assert fire("UserPromptSubmit", "third", prompt=odd).returncode == 0 and odd in as_stored(db, box)
    assert fire("Stop", "third").returncode == 0
    assert fire("UserPromptSubmit", "third", db.url.replace("/shared", "/absent"), prompt="Hi").returncode == 1
