"""Mem0 as a library, on pgvector, storing each turn as it is (`infer=False`)."""

import sys
from pathlib import Path
from typing import Any

from mem0 import Memory
from protocol import serve
from run_onnx import Embedder


class Mem0:
    def __init__(self, model: Path, url: str) -> None:
        # Mem0 insists on making an OpenAI client for each role. Both are replaced before they are used.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        store = {"provider": "pgvector", "config": {"connection_string": url, "embedding_model_dims": 384}}
        self.memory = Memory.from_config({"vector_store": store, "embedder": unused, "llm": unused})
        self.memory.embedding_model, self.memory.llm = Embedder(model), None

    def ingest(self, container: str, document: dict[str, Any]) -> None:
        for message in document["messages"]:
            turn = {"role": "user", "content": f"{message['name']}: {message['content']}"}
            self.memory.add([turn], user_id=container, metadata={"message_id": message["id"]}, infer=False)

    def search(self, container: str, query: str, asked_at: str) -> list[str]:
        found = self.memory.search(query, filters={"user_id": container}, top_k=10, threshold=0)
        return [hit["metadata"]["message_id"] for hit in found["results"]]


if __name__ == "__main__":
    serve(lambda: Mem0(Path(sys.argv[1]), sys.argv[2]))
