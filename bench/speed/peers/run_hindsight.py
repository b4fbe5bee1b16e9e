"""Hindsight's engine as a library, so with no HTTP in the way, and with the LLM provider `none`."""

import asyncio
import os
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

from protocol import serve


def settings(model: Path, url: str) -> dict[str, str]:
    return {
        "DATABASE_URL": url,
        "LLM_PROVIDER": "none",
        "LOG_LEVEL": "warning",
        "OTEL_TRACES_ENABLED": "false",
        "EMBEDDINGS_PROVIDER": "onnx",
        "EMBEDDINGS_ONNX_MODEL_ID": "all-MiniLM-L6-v2",
        "EMBEDDINGS_ONNX_MODEL_PATH": str(model / "onnx" / "model_quantized.onnx"),
        "EMBEDDINGS_ONNX_TOKENIZER_NAME_OR_PATH": str(model),
        "EMBEDDINGS_ONNX_MAX_TOKENS": "256",
        "EMBEDDINGS_ONNX_CPU_MEM_ARENA": "true",
        # The default prefixes are for E5 models.
        "EMBEDDINGS_ONNX_QUERY_PREFIX": "",
        "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
        # Its cross-encoder takes seconds a search, and without an LLM its graph lowers recall.
        "RERANKER_PROVIDER": "rrf",
        "ENABLE_GRAPH_RETRIEVAL": "false",
    }


class Hindsight:
    def __init__(self, model: Path, url: str) -> None:
        os.environ.update({f"HINDSIGHT_API_{name}": value for name, value in settings(model, url).items()})
        # It reads its settings when it is imported.
        from hindsight_api import MemoryEngine, RequestContext
        from hindsight_api.engine.memory_engine import Budget

        self.wait = asyncio.new_event_loop().run_until_complete
        self.engine, self.context, self.budget = MemoryEngine(), RequestContext(), Budget.LOW
        self.wait(self.engine.initialize())

    def ingest(self, container: str, document: dict[str, Any]) -> None:
        turns = [
            {
                "content": f"{message['name']}: {message['content']}",
                "event_date": datetime.fromisoformat(document["at"]),
                "metadata": {"message_id": message["id"]},
            }
            for message in document["messages"]
        ]
        self.wait(self.engine.retain_batch_async(container, turns, request_context=self.context))

    def search(self, container: str, query: str, asked_at: str) -> list[str]:
        options = {"budget": self.budget, "question_date": datetime.fromisoformat(asked_at), "max_tokens": 1024}
        found = self.wait(self.engine.recall_async(container, query, request_context=self.context, **options))
        return [hit.metadata["message_id"] for hit in found.results[:10]]


if __name__ == "__main__":
    serve(lambda: Hindsight(Path(sys.argv[1]), sys.argv[2]))
