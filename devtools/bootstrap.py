"""Makes the Python environment that the other modules need, then hands over to it. Standard library only."""

import os
import sys
import venv

from devtools.home import ROOT, DevError, home, once, run, say

OLDEST_PYTHON = (3, 10)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        raise DevError("./dev needs Python 3.10 or later")
    # The server may run under another account, which has to read what we install.
    os.umask(0o022)
    folder = home() / "python"
    python = folder / "bin" / "python"
    requirements = ROOT / "devtools" / "requirements.txt"

    def install() -> None:
        say("Installing the Python tools")
        try:
            venv.create(folder, with_pip=True, symlinks=True)
        except (SystemExit, Exception) as error:
            raise DevError("this Python cannot make a virtual environment; on Debian, install python3-venv") from error
        cache = home() / "downloads" / "pip"
        run(python, "-m", "pip", "install", "--disable-pip-version-check", "--cache-dir", cache, "-r", requirements)

    once("python", f"{folder} {sys.version} {requirements.read_text()}", install)
    os.execv(python, [str(python), "-m", "devtools.cli", *sys.argv[1:]])


if __name__ == "__main__":
    try:
        main()
    except DevError as failure:
        sys.exit(f"error: {failure}")
