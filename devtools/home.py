"""Where the checkout is, and the one folder that holds everything `./dev` fetches and runs."""

import fcntl
import functools
import hashlib
import os
import stat
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class DevError(Exception):
    """A failure that the user can act on, shown without a traceback."""


def say(message: str) -> None:
    print(f"==> {message}", file=sys.stderr, flush=True)


def run(*command: str | Path, env: Mapping[str, str] | None = None) -> None:
    """Runs a step from the checkout, keeping its output off our stdout, which scripts read."""
    try:
        status = subprocess.run(command, cwd=ROOT, env=env, stdout=sys.stderr, check=False).returncode
    except FileNotFoundError:
        raise DevError(f"{command[0]} is not installed or not on PATH") from None
    if status != 0:
        raise DevError(f"`{' '.join(map(str, command))}` failed with status {status}")


@functools.cache
def home() -> Path:
    if chosen := os.environ.get("MEMORY_DEV_HOME"):
        folder = Path(chosen)
    else:
        folder = ROOT / ".dev"
        closed = any(not parent.stat().st_mode & stat.S_IXOTH for parent in folder.parents)
        if os.geteuid() == 0 and closed and not folder.exists():
            # PostgreSQL refuses to run as root, and the account we use instead cannot enter a place like /root.
            outside = Path("/var/tmp") / f"memory-dev-{hashlib.sha256(bytes(ROOT)).hexdigest()[:12]}"
            outside.mkdir(exist_ok=True)
            folder.unlink(missing_ok=True)
            folder.symlink_to(outside)
    folder.mkdir(parents=True, exist_ok=True)
    if folder.stat().st_uid != os.geteuid():
        raise DevError(f"{folder.resolve()} belongs to another user; set MEMORY_DEV_HOME to a folder of your own")
    return folder.resolve()


def once(name: str, recipe: str, make: Callable[[], None]) -> None:
    """Calls `make` unless it has already succeeded for this `recipe`."""
    stamps = home() / "stamps"
    stamps.mkdir(exist_ok=True)
    with (stamps / name).open("a+") as stamp:
        fcntl.flock(stamp, fcntl.LOCK_EX)
        stamp.seek(0)
        if stamp.read() != recipe:
            stamp.truncate(0)
            make()
            stamp.write(recipe)
