"""PostgreSQL with pgvector, and libclang, from conda-forge; and the environment that cargo needs to find them."""

import asyncio
import os
import shutil
import subprocess
from pathlib import Path

import rattler

from devtools.home import ROOT, DevError, home, once, say

POSTGRES_MAJOR = 18


def conda_prefix(name: str, packages: list[str]) -> Path:
    """Installs `packages` into a folder of their own and returns it."""
    prefix = home() / name

    async def install() -> None:
        cache = home() / "downloads" / "conda"
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=True)

    def make() -> None:
        say(f"Installing {', '.join(packages)}")
        try:
            asyncio.run(install())
        except Exception as error:
            raise DevError(f"could not install {', '.join(packages)} from conda-forge: {error}") from error

    once(name, f"{prefix} {packages}", make)
    return prefix


def pg_config(major: int = POSTGRES_MAJOR) -> Path:
    return conda_prefix(f"postgres{major}", [f"postgresql {major}.*", "pgvector 0.8.*"]) / "bin" / "pg_config"


def pg_setting(config: Path, option: str) -> str:
    return subprocess.run([config, f"--{option}"], capture_output=True, text=True, check=True).stdout.strip()


def pg_major(config: Path) -> int:
    return int(pg_setting(config, "version").split()[1].split(".")[0])


def target_dir() -> Path:
    return Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))


def cargo_env(config: Path) -> dict[str, str]:
    """The environment for building against `config`. Variables that the caller has set win over our defaults."""
    for program, source in [("cargo", "https://rustup.rs"), ("cc", "your system's packages")]:
        if not shutil.which(program):
            raise DevError(f"{program} is not on PATH; install it from {source}")
    env = dict(os.environ)
    if "LIBCLANG_PATH" not in env:
        env["LIBCLANG_PATH"] = str(conda_prefix("clang", ["libclang 18.*"]) / "lib")
    if "BINDGEN_EXTRA_CLANG_ARGS" not in env:
        # conda-forge's PostgreSQL headers include xlocale.h, which current glibc lacks,
        # and its libclang comes without stddef.h and the like.
        shim = home() / "include"
        shim.mkdir(exist_ok=True)
        once("xlocale", str(shim), lambda: _write_xlocale(shim))
        builtin = subprocess.run(["cc", "-print-file-name=include"], capture_output=True, text=True, check=True)
        env["BINDGEN_EXTRA_CLANG_ARGS"] = f"-idirafter '{shim}' -idirafter '{builtin.stdout.strip()}'"
    preset = env.get("PGRX_PG_CONFIG_PATH")
    if not preset or config != home() / f"postgres{POSTGRES_MAJOR}" / "bin" / "pg_config":
        env["PGRX_PG_CONFIG_PATH"] = str(config)
    return env


def _write_xlocale(folder: Path) -> None:
    (folder / "xlocale.h").write_text("#include <locale.h>\n")
