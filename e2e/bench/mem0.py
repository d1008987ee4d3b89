"""Mem0's side of the benchmark's group "mem0". It reads one request a line, and answers "ok".

Extraction is off, and a text's vector comes from the file that the benchmark wrote.
"""
import json
import os
import sys

url, collection, folder = sys.argv[1:]
os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)

from mem0 import Memory  # noqa: E402, since it reads those settings on import

with open(os.path.join(folder, "vectors.json")) as file:
    vectors = json.load(file)


class Table:
    def embed(self, text, memory_action=None):
        return vectors[text]

    def embed_batch(self, texts, memory_action=None):
        return [vectors[text] for text in texts]


unused = {"provider": "openai", "config": {"api_key": "unused", "openai_base_url": url}}
host, port = url.removeprefix("http://").rsplit(":", 1)
memory = Memory.from_config({
    "llm": unused,
    "embedder": unused,
    "history_db_path": os.path.join(folder, "history.db"),
    "vector_store": {"provider": "qdrant", "config": {
        "host": host, "port": int(port), "collection_name": collection, "embedding_model_dims": 384,
    }},
})
memory.embedding_model = Table()

print("ok", flush=True)
for line in sys.stdin:
    action, text = json.loads(line)
    if action == "store":
        assert len(memory.add(text, user_id="ana", infer=False)["results"]) == 1
    elif action == "recall":
        assert len(memory.search(text, filters={"user_id": "ana"}, top_k=10, threshold=0)["results"]) == 10
    print("ok", flush=True)
memory.vector_store.delete_col()
