"""The pinned model files, downloaded once and packed into the form that the server maps."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from devtools.download import download
from devtools.home import ROOT, home, once, run, say

VOCABULARY = "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    checksums: dict[str, str]

    @property
    def name(self) -> str:
        return self.repository.split("/")[1]

    def fetch(self) -> Path:
        folder = home() / "downloads" / self.name
        for file, checksum in self.checksums.items():
            url = f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{file}"
            download(url, checksum, folder / file)
        return folder

    def packed(self) -> Path:
        target = home() / "models" / f"{self.name}.int8"

        def pack() -> None:
            source = self.fetch()
            say(f"Packing {self.name}")
            target.parent.mkdir(exist_ok=True)
            packer = ["-p", "memory-embed", "--bin", "memory-pack-model"]
            run("cargo", "run", "--quiet", "--release", "--locked", *packer, "--", source, target)

        code = b"".join(file.read_bytes() for file in sorted((ROOT / "crates" / "embed" / "src").rglob("*.rs")))
        once(self.name, f"{self} {hashlib.sha256(code).hexdigest()}", pack)
        return target


MODELS = [
    Model(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        {
            "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            "vocab.txt": VOCABULARY,
            "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        },
    ),
    Model(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        {
            "config.json": "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
            "vocab.txt": VOCABULARY,
            "model.safetensors": "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        },
    ),
]


def packed() -> list[Path]:
    return [model.packed() for model in MODELS]
