"""`@supermemory/tools` and the OpenCode plugin, unmodified."""

import subprocess
from pathlib import Path

import pytest

from devtools import clients


@pytest.mark.parametrize(
    ("scene", "known", "unknown"),
    [("middleware", "Leeds", "cloud"), ("files", "Ghent", "Leeds"), ("opencode", "bees", "Leeds")],
)
def test_the_users_facts_are_kept_and_no_others(api, tag, tmp_path, scene, known, unknown):
    script = Path(__file__).with_name("vendor_tools.mjs")
    command = [clients.node() / "node", script, clients.npm_client(), api.url, api.key, tag, scene]
    done = subprocess.run(command, env={"HOME": tmp_path}, capture_output=True, text=True, check=False, timeout=120)
    assert done.returncode == 0, done.stderr
    assert known in api.current(tag) and unknown not in api.current(tag)
