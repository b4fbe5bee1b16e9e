"""A peer's side of the pipe: one line of JSON for each call, and one for its result and time."""

import json
import os
import sys
import time
from collections.abc import Callable


def serve(make: Callable[[], object]) -> None:
    replies = os.fdopen(os.dup(1), "w")
    # What the peer prints must not pass for a reply.
    os.dup2(2, 1)
    peer = make()
    print(json.dumps("ready"), file=replies, flush=True)
    for line in sys.stdin:
        method, arguments = json.loads(line)
        started = time.perf_counter()
        result = getattr(peer, method)(**arguments)
        print(json.dumps([result, time.perf_counter() - started]), file=replies, flush=True)
