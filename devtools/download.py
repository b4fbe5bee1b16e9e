"""Checksummed downloads."""

import hashlib
import http.client
import os
import sys
import urllib.request
from pathlib import Path

from devtools.home import DevError, say

ATTEMPTS = 3


def download(url: str, sha256: str, target: Path) -> Path:
    """Fetches `url` unless `target` already holds it. A file appears only once its checksum is right."""
    if target.exists() and _checksum(target) == sha256:
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    say(f"Downloading {url}")
    for _ in range(ATTEMPTS):
        try:
            found = _copy(url, partial)
        except (OSError, http.client.HTTPException) as error:
            problem = str(error)
            continue
        if found == sha256:
            os.replace(partial, target)
            return target
        problem = f"its SHA-256 is {found}, not {sha256}"
    partial.unlink(missing_ok=True)
    raise DevError(f"could not download {url}: {problem}\nYou can also put the file at {target} yourself.")


def _copy(url: str, target: Path) -> str:
    digest = hashlib.sha256()
    with urllib.request.urlopen(url, timeout=300) as reply, target.open("wb") as file:
        size = int(reply.headers.get("Content-Length", 0))
        while block := reply.read(1 << 20):
            digest.update(block)
            file.write(block)
            if size and sys.stderr.isatty():
                end = "\n" if file.tell() == size else ""
                print(f"\r    {file.tell() / 1e6:.0f} of {size / 1e6:.0f} MB", end=end, file=sys.stderr, flush=True)
    return digest.hexdigest()


def _checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
