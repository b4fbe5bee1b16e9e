"""DeBERTa v3 with low-rank adapters, written for short sequences on a CPU."""

import json
import math
from collections.abc import Sequence as List
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from training.frozen import Frozen
from training.tokens import SEGMENTS, Sequence

RANK = 16
#: These tensors are multiplied when used, which makes them learn that much faster. The saved ones include it.
GAINS = {"up": 2.0, "segments": 5.0, "pooler.weight": 0.1}
MODULES = {
    "project": ["attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"],
    "merge": ["attention.output.dense"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
}


def _gain(name: str) -> float:
    return next((gain for ending, gain in GAINS.items() if name.endswith(ending)), 1.0)


class Network:
    """`base` holds the published weights and `trained` our difference from them, which is all that is saved."""

    def __init__(self, folder: Path, layers: int, frozen_layers: int) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.width: int = self.config["hidden_size"]
        self.layers = layers
        loaded = load_file(folder / "model.safetensors")
        self.base = {name.removeprefix("deberta."): tensor.float() for name, tensor in loaded.items()}
        self.relative = self._norm(self.base["encoder.rel_embeddings.weight"], "encoder.LayerNorm")
        self.frozen: dict[str, Frozen] = {}
        self.trained: dict[str, Tensor] = {}
        for layer in range(layers):
            for module, parts in MODULES.items():
                self._adapt(f"{layer}.{module}", [f"encoder.layer.{layer}.{part}" for part in parts], frozen_layers)
        # Segments enter at the first layer that learns, so that no gradient has to go below it.
        self.first_trained = frozen_layers
        self.add("segments", torch.zeros(SEGMENTS, self.width))

    def add(self, name: str, initial: Tensor) -> None:
        self.trained[name] = (initial / _gain(name)).requires_grad_()

    def _get(self, name: str) -> Tensor:
        return self.trained[name] * _gain(name)

    def _adapt(self, name: str, parts: list[str], frozen_layers: int) -> None:
        weight = torch.cat([self.base.pop(f"{part}.weight") for part in parts])
        self.frozen[name] = Frozen(weight, torch.cat([self.base.pop(f"{part}.bias") for part in parts]))
        if int(name.split(".")[0]) >= frozen_layers:
            outputs, inputs = weight.shape
            self.add(f"{name}.down", torch.randn(RANK, inputs) / math.sqrt(3 * inputs))
            self.add(f"{name}.up", torch.zeros(outputs, RANK))

    def save(self, path: Path) -> None:
        save_file({name: self._get(name).detach().half() for name in self.trained}, path)

    def load(self, path: Path) -> None:
        for name, tensor in load_file(path).items():
            self.add(name, tensor.float())

    def _norm(self, states: Tensor, name: str) -> Tensor:
        gains, biases = self.base[f"{name}.weight"], self.base[f"{name}.bias"]
        return functional.layer_norm(states, [self.width], gains, biases, self.config["layer_norm_eps"])

    def _linear(self, rows: Tensor, name: str) -> Tensor:
        output = self.frozen[name](rows)
        if f"{name}.down" in self.trained:
            output.addmm_(rows @ self._get(f"{name}.down").T, self._get(f"{name}.up").T)
        return output

    def _distances(self, length: int) -> Tensor:
        """The relative embedding of each distance from query to key, from length - 1 down to 1 - length."""
        buckets, reach = self.config["position_buckets"], self.config["max_position_embeddings"]
        distance, middle = torch.arange(length - 1, -length, -1), buckets // 2
        far = torch.log(distance.abs().clamp(min=1) / middle) / math.log((reach - 1) / middle) * (middle - 1)
        bucket = torch.where(distance.abs() <= middle, distance, (far.ceil().long() + middle) * distance.sign())
        return self.relative[bucket + buckets]

    def _attend(self, rows: Tensor, padding: Tensor, distances: Tensor, layer: int) -> Tensor:
        (count, length), heads = padding.shape, self.config["num_attention_heads"]
        projected = self._linear(torch.cat([rows, distances]), f"{layer}.project")
        tokens, places = projected.split([len(rows), len(distances)])
        queries, keys, values = tokens.view(count * length, 3, heads, -1).permute(1, 2, 0, 3).contiguous()
        place_queries, place_keys, _ = places.view(len(distances), 3, heads, -1).permute(1, 2, 3, 0)

        def by_distance(vectors: Tensor, table: Tensor) -> Tensor:
            # Row r needs the table's columns from length - 1 - r on, which a shorter stride lines up.
            flat = (vectors @ table).view(heads, count, -1)[..., length - 1 : -1]
            return flat.view(heads, count, length, -1)[..., :length]

        positional = by_distance(queries, place_keys) + by_distance(keys, place_queries.flip(-1)).mT
        queries, keys, values = (part.view(heads, count, length, -1) for part in (queries, keys, values))
        scores = (queries @ keys.mT + positional) / math.sqrt(3 * queries.shape[-1]) + padding[:, None, :]
        return (scores.softmax(-1) @ values).permute(1, 2, 0, 3).reshape(rows.shape)

    def __call__(self, batch: List[Sequence], first_only: bool) -> Tensor:
        """The last states, by sequence and token."""
        length = max(len(sequence.ids) for sequence in batch)
        ids = torch.tensor([sequence.ids + [0] * (length - len(sequence.ids)) for sequence in batch])
        segments = torch.tensor([sequence.segments + [0] * (length - len(sequence.ids)) for sequence in batch])
        padding, distances = (ids == 0) * -1e9, self._distances(length)
        rows = self._norm(self.base["embeddings.word_embeddings.weight"][ids.flatten()], "embeddings.LayerNorm")
        for layer in range(self.layers):
            name = f"encoder.layer.{layer}"
            if layer == self.first_trained:
                rows = rows + self._get("segments")[segments.flatten()]
            attended = self._attend(rows, padding, distances, layer)
            if first_only and layer + 1 == self.layers:
                rows, attended = rows[::length], attended[::length]
            rows = self._norm(rows + self._linear(attended, f"{layer}.merge"), f"{name}.attention.output.LayerNorm")
            expanded = functional.gelu(self._linear(rows, f"{layer}.expand"))
            rows = self._norm(rows + self._linear(expanded, f"{layer}.contract"), f"{name}.output.LayerNorm")
        return rows.view(len(batch), -1, self.width)

    def head(self, states: Tensor) -> Tensor:
        pooled = functional.gelu(functional.linear(states, self._get("pooler.weight"), self._get("pooler.bias")))
        return functional.linear(pooled, self._get("output.weight"), self._get("output.bias"))
