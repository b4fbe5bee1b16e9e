"""Other people's clients, unmodified, which the tests of memory-server drive it with."""

import os
import shutil
import sys
from pathlib import Path

from devtools.home import home, once, run, say
from devtools.toolchain import conda_prefix

# The two generations of the Python client share a name, so each gets a folder. What they import is in this list.
LIBRARIES = ["distro==1.9.0", "httpx==0.28.1", "mcp==2.4.1", "playwright==1.66.1", "sniffio==1.3.1"]
NPM_CLIENTS = ["pg@8.23.1", "supermemory@4.25.4", "@supermemory/tools@2.3.0", "opencode-supermemory@2.0.10"]
FRAMEWORKS = ["langgraph==1.2.22", "openai-agents==0.24.0", "pydantic-ai-slim==2.68.0"]


def python_folder(name: str, *arguments: str) -> Path:
    folder = home() / "clients" / name

    def install() -> None:
        say(f"Installing {name}")
        shutil.rmtree(folder, ignore_errors=True)
        options = ["--quiet", "--disable-pip-version-check", "--no-compile", "--cache-dir", f"{home()}/downloads/pip"]
        run(sys.executable, "-m", "pip", "install", *options, "--target", folder, *arguments)

    once(f"clients-{name}", f"{folder} {sys.version} {arguments}", install)
    return folder


def libraries() -> Path:
    return python_folder("libraries", *LIBRARIES)


def frameworks() -> Path:
    return python_folder("frameworks", *FRAMEWORKS)


def python_client(version: str) -> Path:
    return python_folder(f"supermemory-{version}", "--no-deps", f"supermemory=={version}")


def node() -> Path:
    """The folder that holds node and npm."""
    found = shutil.which("node")
    if found and (Path(found).parent / "npm").exists():
        return Path(found).parent
    return conda_prefix("node", ["nodejs 22.*"]) / "bin"


def npm_client() -> Path:
    return npm_folder("npm", *NPM_CLIENTS)


def npm_folder(name: str, *packages: str) -> Path:
    """The folder that holds their node_modules."""
    folder = home() / "clients" / name

    def install() -> None:
        say(f"Installing {', '.join(packages)}")
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--cache", f"{home()}/downloads/npm"]
        path = f"PATH={node()}:{os.environ['PATH']}"
        run("env", path, "npm", "install", *options, "--prefix", folder, *packages)

    once(f"clients-{name}", f"{folder} {list(packages)}", install)
    return folder
