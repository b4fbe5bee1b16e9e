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


PUBLISHED = [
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
MULTILINGUAL_EMBEDDER = Model(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
)
ENGLISH_BASE = Model(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    {
        "config.json": "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342",
        "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        "model.safetensors": "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
)
LARGER_ENGLISH_BASE = Model(
    "cross-encoder/nli-deberta-v3-base",
    "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
    {
        "config.json": "897e756eb59d3183adb505952e7910e7cbc7750a43f3b3747a96b688d2b02a47",
        "tokenizer.json": ENGLISH_BASE.checksums["tokenizer.json"],
        "model.safetensors": "d8148c6d49e0a7925134294c56326c71fe0ab1dc390e37355e00c7efbb488afa",
    },
)
MULTILINGUAL_BASE = Model(
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    {
        "config.json": "4e4430c95100d613df80fa01276f231931e1b535557cf62fbb3cc50323e50cca",
        "tokenizer.json": "3aca3ce69a0a35aeb144a52c4f1d41c4246b8785f8f398315cc8fb6b24057810",
        "model.safetensors": "65af59b1ff4450b09ecbf13ca35c840dbf038b26ff8e10e5ea89ca724828ed1e",
    },
)


def pack(name: str, inputs: list[Model | Path]) -> Path:
    """Packs again only when an input or the packer's code has changed."""
    target = home() / "models" / f"{name}.int8"

    def make() -> None:
        paths = [each.fetch() if isinstance(each, Model) else each for each in inputs]
        say(f"Packing {name}")
        target.parent.mkdir(exist_ok=True)
        packer = ["-p", "memory-embed", "--bin", "memory-pack-model"]
        run("cargo", "run", "--quiet", "--release", "--locked", *packer, "--", *paths, target)

    digest = hashlib.sha256()
    for each in [*inputs, *sorted((ROOT / "crates" / "embed" / "src").rglob("*.rs"))]:
        digest.update(str(each).encode() if isinstance(each, Model) else each.read_bytes())
    once(name, digest.hexdigest(), make)
    return target


def packed() -> list[Path]:
    def trained(*names: str) -> list[Path]:
        return [ROOT / "training" / "weights" / f"{name}.safetensors" for name in names]

    return [
        *(pack(model.name, [model]) for model in PUBLISHED),
        pack(MULTILINGUAL_EMBEDDER.name, [MULTILINGUAL_EMBEDDER, *trained("bridge")]),
        pack("english", [ENGLISH_BASE, *trained("english-reader", "english-judge"), MULTILINGUAL_BASE]),
        pack("referee", [LARGER_ENGLISH_BASE, *trained("referee"), MULTILINGUAL_BASE]),
        pack("multilingual", [MULTILINGUAL_BASE, *trained("multilingual-reader", "multilingual-judge"), ENGLISH_BASE]),
    ]
