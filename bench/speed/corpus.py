"""The loaded databases that several measures share."""

import itertools
import random
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from psycopg.types.json import Jsonb

from bench import harness
from bench.harness import Connection, Conversation
from bench.speed.stage import Stage, sql

INGESTED_SIZES = (1_000, 10_000)
LARGEST = 100_000
SIZES = (*INGESTED_SIZES, LARGEST)
BYSTANDERS, BYSTANDER_ROWS = 100, 100
BATCH = 500
SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
SHORTEST_SENTENCE, LONGEST_SENTENCE = 15, 1_000

Document = dict[str, Any]


def container(size: int) -> str:
    return f"rows-{size}"


def locomo(stage: Stage) -> str:
    def load(db: Connection, _: Connection) -> None:
        harness.load(db, stage.locomo)

    return stage.loaded("locomo", load)


def sized(stage: Stage) -> str:
    """A container of each size and many small ones, all of LongMemEval's text, and the same rows in `baseline`."""

    def load(db: Connection, admin: Connection) -> None:
        conversations = stage.longmemeval
        with ThreadPoolExecutor() as pool, stage.connect(db.info.dbname) as other:
            adding = pool.submit(add_sentences, other, conversations)
            for size in INGESTED_SIZES:
                fill(db, container(size), size, documents(conversations))
            adding.result()
        admin.execute(sql("baseline_table"))

    return stage.loaded("sized", load)


def ingest(db: Connection, name: str, document: Document) -> None:
    db.execute("SELECT mem_ingest_messages(%s, %s, said_at => %s)", [name, Jsonb(document["messages"]), document["at"]])


def documents(conversations: Sequence[Conversation]) -> Iterator[Document]:
    for conversation in conversations:
        yield from (document for document in conversation["documents"] if document["messages"])


def fill(db: Connection, name: str, size: int, source: Iterator[Document]) -> None:
    """Ingests documents until their chunks and memories make `size` rows."""
    while db.execute(sql("count_rows"), {"container": name}).fetchall()[0].count < size:
        ingest(db, name, next(source))


def sentences(conversations: Sequence[Conversation]) -> Iterator[tuple[str, str, int]]:
    """Each distinct sentence, with its time and the number of its document."""
    seen = set()
    for number, document in enumerate(documents(conversations)):
        for message in document["messages"]:
            for sentence in map(str.strip, SENTENCE_END.split(message["content"])):
                if SHORTEST_SENTENCE <= len(sentence) <= LONGEST_SENTENCE and sentence not in seen:
                    seen.add(sentence)
                    yield sentence, document["at"], number


def mixed_sentences(db: Connection, conversations: Sequence[Conversation]) -> Iterator[dict[str, Any]]:
    """Each sentence, with three rows of `real` to mix its vector from. Only a document's first is embedded."""
    db.execute("CREATE TEMPORARY TABLE real (document integer PRIMARY KEY, embedding vector(384) STORAGE PLAIN)")
    embedded: list[int] = []
    chance = random.Random(1)
    for text, at, document in sentences(conversations):
        if embedded[-1:] != [document]:
            db.execute("INSERT INTO real VALUES (%s, mem_embed(%s))", [document, text])
            embedded.append(document)
        yield {
            "content": text,
            "at": at,
            "own": document,
            "second": chance.choice(embedded),
            "third": chance.choice(embedded),
        }
    raise ValueError("longmemeval.jsonl.gz holds too few sentences")


def add_sentences(db: Connection, conversations: Sequence[Conversation]) -> None:
    source = mixed_sentences(db, conversations)
    bystanders = {f"bystander-{number}": BYSTANDER_ROWS for number in range(BYSTANDERS)}
    for name, size in {container(LARGEST): LARGEST, **bystanders}.items():
        ids: set[Any] = set()
        while len(ids) < size:
            batch = list(itertools.islice(source, min(BATCH, size - len(ids))))
            ids.update(db.execute(sql("add_mixed"), [name, Jsonb(batch)]).fetchall())


def questions(conversations: Sequence[Conversation]) -> list[dict[str, Any]]:
    return [{**question, "container": each["container"]} for each in conversations for question in each["questions"]]


def search(db: Connection, question: dict[str, Any], name: str | None = None) -> list[Any]:
    """A whole search, as the recall benchmark makes it."""
    values = [name or question["container"], question["query"], question["asked_at"]]
    return db.execute(sql("search_text"), values, prepare=True).fetchall()
