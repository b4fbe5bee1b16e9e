"""Remembers a turn in the application's own transaction, then recalls it. Usage: python with_psycopg.py URL"""

import sys

import psycopg
from psycopg.types.json import Jsonb

user = "user:nadia"

with psycopg.connect(sys.argv[1]) as db:
    with db.transaction():
        # Until this transaction ends, no bug can reach another tenant's memory.
        db.execute("SELECT set_config('memory.scope', %s, true)", [user])
        turn = [{"role": "user", "content": "I moved to Ghent last week."}]
        db.execute("SELECT mem_ingest_messages(%s, %s, custom_id => %s)", [user, Jsonb(turn), "chat-1"])

    for content, score in db.execute("SELECT content, score FROM mem_search(%s, %s, 3)", [user, "where do I live?"]):
        print(f"{score:.2f} {content}")
