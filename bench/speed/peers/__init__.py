"""Other systems, each installed in an environment of its own and driven as a child process.

The other modules here run in those environments, not in ours.
"""

import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from devtools.download import download
from devtools.home import DevError, home, once, run, say
from devtools.toolchain import conda_prefix

MODEL_URL = "https://huggingface.co/Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9"
MODEL_FILES = {
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "tokenizer_config.json": "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    "config.json": "7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7",
    "special_tokens_map.json": "b6d346be366a7d1d48332dbc9fdf3bf8960b5d879522b7799ddba59e76237ee3",
}
OFFLINE_ON_ONE_THREAD = {
    "MEM0_TELEMETRY": "false",
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
    "OTEL_SDK_DISABLED": "true",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


@dataclass(frozen=True)
class Environment:
    name: str
    from_pypi: tuple[str, ...]
    from_conda: tuple[str, ...] = ()

    def python(self) -> Path:
        prefix = conda_prefix(f"peer-{self.name}", ["python 3.12.*", "uv", *self.from_conda])
        python = prefix / "bin" / "python"

        def install() -> None:
            say(f"Installing {', '.join(self.from_pypi)}")
            options = ["--quiet", "--system-certs", "--cache-dir", str(home() / "downloads" / "uv")]
            run(prefix / "bin" / "uv", "pip", "install", *options, "--python", python, *self.from_pypi)

        once(f"peer-{self.name}-pypi", f"{prefix} {self}", install)
        return python


RUNTIME = ("onnxruntime==1.32.0", "tokenizers==0.22.2")
MEM0_PACKAGES = ("mem0ai==2.2.1", "psycopg[binary,pool]==3.3.11", *RUNTIME)

ONNX = Environment("onnx", RUNTIME)
MEM0 = Environment("mem0", MEM0_PACKAGES, ("spacy-model-en_core_web_sm 3.8.*",))
MEM0_WITHOUT_SPACY = Environment("mem0-without-spacy", MEM0_PACKAGES)
HINDSIGHT = Environment("hindsight", ("hindsight-api-slim[local-onnx]==1.2.0", "dateparser==1.4.2", *RUNTIME))


def model_folder() -> Path:
    folder = home() / "downloads" / "all-MiniLM-L6-v2-onnx"
    for file, checksum in MODEL_FILES.items():
        download(f"{MODEL_URL}/{file}", checksum, folder / file)
    return folder


@dataclass
class Peer:
    requests: IO[str]
    replies: IO[str]
    log: Path

    def call(self, method: str, **arguments: Any) -> tuple[Any, float]:
        """The result, and the seconds that it took inside the peer's process."""
        print(json.dumps([method, arguments]), file=self.requests, flush=True)
        result, seconds = self.reply()
        return result, seconds

    def reply(self) -> Any:
        if line := self.replies.readline():
            return json.loads(line)
        raise DevError(f"a peer stopped:\n{self.log.read_text(errors='replace')[-3000:]}")


@contextlib.contextmanager
def started(environment: Environment, script: str, *arguments: str) -> Iterator[Peer]:
    command = [str(environment.python()), str(Path(__file__).with_name(script)), str(model_folder()), *arguments]
    with tempfile.TemporaryDirectory(dir=home()) as scratch, (Path(scratch) / "log").open("w") as log:
        # None of the caller's variables are passed on, so that no API key or endpoint can reach a peer.
        env = {**OFFLINE_ON_ONE_THREAD, "HOME": scratch, "PATH": os.defpath}
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=scratch, env=env, stdin=pipe, stdout=pipe, stderr=log, text=True) as child:
            assert child.stdin and child.stdout
            try:
                peer = Peer(child.stdin, child.stdout, Path(log.name))
                peer.reply()
                yield peer
            finally:
                child.kill()
