"""`./dev demo`: loads an invented conversation and runs `demo.sql` over it in psql."""

import json
import subprocess
from pathlib import Path

import psycopg
from psycopg.types.json import Jsonb

from devtools.cluster import Cluster
from devtools.home import DevError

HERE = Path(__file__).parent


def show(server: Cluster) -> None:
    url = server.create_database("demo")
    chats = json.loads((HERE / "demo.json").read_text(encoding="utf-8"))
    print(f"\nNadia talks to her assistant {len(chats)} times. Each chat goes to mem_ingest_messages.\n")
    with psycopg.connect(url, autocommit=True) as db:
        for chat in chats:
            opening = next(message["content"] for message in chat["messages"] if message["role"] == "user")
            print(f"  {chat['at'][:10]}  {opening[:90]}", flush=True)
            db.execute(
                "SELECT mem_ingest_messages('nadia', %s, custom_id => %s, said_at => %s, speaker => 'Nadia')",
                [Jsonb(chat["messages"]), chat["id"], chat["at"]],
            )
    options = [
        "--no-psqlrc",
        "--quiet",
        "--echo-queries",
        "--set=ON_ERROR_STOP=1",
        "--pset=pager=off",
        "--pset=footer=off",
    ]
    if subprocess.run([server.bin / "psql", *options, "--file", HERE / "demo.sql", url], check=False).returncode:
        raise DevError("a statement of the demo failed")
