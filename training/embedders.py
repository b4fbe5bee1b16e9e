"""The two published embedders, which stay as they are."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import BertWordPieceTokenizer, Tokenizer
from torch import Tensor
from torch.nn import functional

from training.frozen import Frozen

ENGLISH_EMBEDDER, MULTILINGUAL_EMBEDDER = "all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"
TABLES = ("word", "position", "token_type")
LONGEST, BATCH = 48, 48


class Embedder:
    """A BERT model's mean token states."""

    def __init__(self, folder: Path, tokenizer: Tokenizer) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.weights = load_file(folder / "model.safetensors")
        self.tokenizer = tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(LONGEST)
        dense = [name.removesuffix(".weight") for name, each in self.weights.items() if each.dim() == 2]
        self.dense = {name: Frozen(*self._module(name)) for name in dense if name.startswith("encoder.")}

    def _module(self, name: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _norm(self, rows: Tensor, name: str) -> Tensor:
        return functional.layer_norm(rows, rows.shape[-1:], *self._module(f"{name}.LayerNorm"), 1e-12)

    def _states(self, ids: Tensor) -> Tensor:
        words, places, segments = (self.weights[f"embeddings.{name}_embeddings.weight"] for name in TABLES)
        rows = self._norm(words[ids] + places[: ids.shape[1]] + segments[0], "embeddings").flatten(0, 1)
        for layer in (f"encoder.layer.{number}" for number in range(self.config["num_hidden_layers"])):
            parts = (self.dense[f"{layer}.attention.self.{part}"](rows) for part in ("query", "key", "value"))
            heads = (part.view(*ids.shape, self.config["num_attention_heads"], -1).transpose(1, 2) for part in parts)
            attended = functional.scaled_dot_product_attention(*heads).transpose(1, 2).reshape(rows.shape)
            rows = self._norm(
                rows + self.dense[f"{layer}.attention.output.dense"](attended), f"{layer}.attention.output"
            )
            expanded = functional.gelu(self.dense[f"{layer}.intermediate.dense"](rows))
            rows = self._norm(rows + self.dense[f"{layer}.output.dense"](expanded), f"{layer}.output")
        return rows.view(*ids.shape, -1).mean(1)

    @torch.no_grad()
    def __call__(self, texts: list[str]) -> Tensor:
        """At unit length. Only texts of one length share a batch, so nothing is padded."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        tokens = [each.ids for each in self.tokenizer.encode_batch(list(rows))]
        vectors = torch.empty(len(rows), self.config["hidden_size"])
        for length in {len(ids) for ids in tokens}:
            for places in torch.tensor([at for at, ids in enumerate(tokens) if len(ids) == length]).split(BATCH):
                vectors[places] = self._states(torch.tensor([tokens[at] for at in places]))
        return functional.normalize(vectors)[[rows[text] for text in texts]]


def embedders(bases: Path) -> tuple[Embedder, Embedder]:
    english, other = bases / ENGLISH_EMBEDDER, bases / MULTILINGUAL_EMBEDDER
    return (
        Embedder(english, BertWordPieceTokenizer(str(english / "vocab.txt"))),
        Embedder(other, Tokenizer.from_file(str(other / "tokenizer.json"))),
    )
