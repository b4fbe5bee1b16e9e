"""`@supermemory/tools` and the OpenCode plugin, unmodified."""

import subprocess
from pathlib import Path

import pytest
from support import blocks

from devtools import clients
from devtools.home import ROOT


@pytest.mark.parametrize(
    ("scene", "known", "unknown"),
    [
        ("recipe", "Leeds", "cloud"),
        ("middleware", "Leeds", "cloud"),
        ("files", "Ghent", "Leeds"),
        ("opencode", "bees", "Leeds"),
    ],
)
def test_the_users_facts_are_kept_and_no_others(api, tag, tmp_path, scene, known, unknown):
    # Node looks for packages beside the script.
    (clients.npm_client() / "recipe.mjs").write_text(blocks(ROOT / "docs" / "agents.md", "js")[0])
    script = Path(__file__).with_name("vendor_tools.mjs")
    command = [clients.node() / "node", script, clients.npm_client(), api.url, api.key, tag, scene]
    done = subprocess.run(command, env={"HOME": tmp_path}, capture_output=True, text=True, check=False, timeout=120)
    assert done.returncode == 0, done.stderr
    assert known in api.current(tag) and unknown not in api.current(tag)
