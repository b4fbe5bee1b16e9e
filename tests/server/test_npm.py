"""The legacy routes, through the official npm client."""

import json
import subprocess
from pathlib import Path

from devtools import clients

from . import contract


def test_the_npm_client_works_and_every_reply_fits(api, tag):
    script = Path(__file__).with_name("npm_client.mjs")
    command = [clients.node() / "node", script, clients.npm_client(), api.url, api.key, tag]
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    assert done.returncode == 0, done.stderr
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(replies) == 15
    for reply in replies:
        contract.check(*reply)
