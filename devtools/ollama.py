"""A local Ollama on loopback, serving SmolLM2."""

import contextlib
import os
import subprocess
import time
from collections.abc import Iterator

from devtools.cluster import free_port
from devtools.home import DevError, home, once, say
from devtools.models import Model
from devtools.toolchain import conda_prefix

TOKENIZER = {
    "special_tokens_map.json": "2b7379f3ae813529281a5c602bc5a11c1d4e0a99107aaa597fe936c1e813ca52",
    "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
    "tokenizer_config.json": "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df",
}
MODELS = {
    "1.7B": Model(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct",
        "31b70e2e869a7173562077fd711b654946d38674",
        {
            "config.json": "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea",
            "model.safetensors": "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
            **TOKENIZER,
        },
    ),
    "360M": Model(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        {
            "config.json": "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee",
            "model.safetensors": "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
            **TOKENIZER,
        },
    ),
}
MODELFILE = '''FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
'''
START_SECONDS = 300


@contextlib.contextmanager
def serving(model: Model) -> Iterator[str]:
    """Yields the URL of a server that has the model under its name, quantised to 8 bits."""
    program = conda_prefix("ollama", ["ollama * cpu*"]) / "bin" / "ollama"
    folder = home() / "ollama-data"
    folder.mkdir(exist_ok=True)
    address = f"127.0.0.1:{free_port()}"
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    env["OLLAMA_LOAD_TIMEOUT"] = "30m"

    def create() -> None:
        source = model.fetch()
        say(f"Importing {model.name} into Ollama")
        (source / "Modelfile").write_text(MODELFILE)
        command = [str(program), "create", model.name, "-q", "q8_0"]
        done = subprocess.run(command, cwd=source, env=env, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise DevError(f"Ollama could not import {model.name}:\n{done.stderr[-1000:]}")

    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen([program, "serve"], env=env, stdout=log, stderr=log) as server,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while subprocess.run([program, "list"], env=env, capture_output=True, check=False).returncode != 0:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise DevError(f"Ollama did not start; see {log.name}")
                time.sleep(1)
            once(model.name, f"{model} {MODELFILE}", create)
            yield f"http://{address}"
        finally:
            server.terminate()
