"""all-MiniLM-L6-v2 in int8 on one thread of ONNX Runtime, from text to unit vector."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from protocol import serve
from tokenizers import Tokenizer

BATCH = 32


class Embedder:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.enable_truncation(256)
        self.tokenizer.enable_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(folder / "onnx" / "model_quantized.onnx", options)

    def vectors(self, texts: list[str]) -> Any:
        encoded = self.tokenizer.encode_batch(texts)
        ids, mask = np.array([text.ids for text in encoded]), np.array([text.attention_mask for text in encoded])
        tokens = self.session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
        sums = (mask[:, None, :].astype(np.float32) @ tokens)[:, 0]
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def embed(self, text: str, memory_action: str | None = None) -> Any:
        """The method that Mem0 calls."""
        return self.vectors([text])[0].tolist()

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> Any:
        return self.vectors(texts).tolist()

    def one(self, text: str) -> None:
        self.vectors([text])

    def many(self, texts: list[str]) -> None:
        """Sorted by length, which saves padding."""
        texts = sorted(texts, key=len)
        for start in range(0, len(texts), BATCH):
            self.vectors(texts[start : start + BATCH])


if __name__ == "__main__":
    serve(lambda: Embedder(Path(sys.argv[1])))
