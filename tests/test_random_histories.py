"""Seeded histories of ingests, resends, edits, forgets, restores and erasures agree with a small reference model."""

import os
import random
from dataclasses import dataclass
from datetime import timedelta

import pytest
from support import assert_sound_chains, assistant, converse, user, utc

SEEDS = int(os.environ.get("MEMORY_TEST_HISTORIES", 12))
STEPS = 40
SUBJECTS = {
    "I live in {}.": ["Leeds", "Ghent", "Porto", "Turin", "Graz", "Tartu", "Lyon", "Cork", "Basel", "Riga"],
    "My favourite colour is {}.": ["teal", "amber", "violet", "crimson", "indigo", "maroon", "beige", "mauve"],
}


@dataclass
class Document:
    name: str
    day: int
    values: dict
    id: object = None
    is_forgotten: bool = False


class History:
    """The reference: of each subject, the last value said holds, unless all who have said it since it last changed
    are forgotten. What was erased or edited away was never said."""

    def __init__(self, db, box, seed):
        self.db, self.box, self.random = db, box, random.Random(seed)
        self.documents, self.log = [], []
        self.free_days = list(range(600))

    def expected(self):
        facts = set()
        for subject in SUBJECTS:
            said = sorted((d for d in self.documents if subject in d.values), key=lambda d: -d.day)
            for document in said:
                if document.values[subject] != said[0].values[subject]:
                    break
                if not document.is_forgotten:
                    facts.add(document.values[subject])
        return facts

    def actual(self):
        values = [value for values in SUBJECTS.values() for value in values]
        return sorted(value for fact in self.db.current(self.box) for value in values if value in fact)

    def some_values(self):
        subjects = self.random.sample(list(SUBJECTS), self.random.randint(1, len(SUBJECTS)))
        few = self.random.choice([2, 99])
        return {subject: self.random.choice(SUBJECTS[subject][:few]) for subject in subjects}

    def send(self, document, day, **named):
        text = " ".join(subject.format(value) for subject, value in document.values.items())
        messages = user(text, id="1"), assistant(f"Reply {len(self.log)}?")
        said_at = utc("2024-01-01") + timedelta(days=day)
        return converse(self.db, self.box, *messages, custom_id=document.name, said_at=said_at, **named)

    def ingest(self, _):
        day = self.free_days.pop(self.random.randrange(len(self.free_days)))
        document = Document(f"chat {len(self.log)}", day, self.some_values())
        document.id = self.send(document, day)
        self.documents.append(document)
        return document

    def resend(self, document):
        self.send(document, 700)

    def edit(self, document):
        if not document.is_forgotten:
            document.values = self.some_values()
            self.send(document, 700)

    def forget_or_restore(self, document):
        self.db.call("mem_restore" if document.is_forgotten else "mem_forget", self.box, document.id)
        document.is_forgotten = not document.is_forgotten

    def erase(self, document):
        self.db.call("mem_erase", self.box, document.id)
        self.documents.remove(document)

    def step(self):
        steps = [self.ingest, self.resend, self.edit, self.forget_or_restore, self.erase]
        (step,) = self.random.choices(steps, [3, 1, 2, 3, 2]) if self.documents else steps[:1]
        document = self.random.choice(self.documents or [None])
        document = step(document) or document
        self.log.append(f"{step.__name__} {document.day} {list(document.values.values())} {document.is_forgotten}")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_current_facts_agree_with_the_reference(db, box, seed):
    history = History(db, box, seed)
    for _ in range(STEPS):
        history.step()
        assert history.actual() == sorted(history.expected()), "\n".join(history.log)
    assert db.call("mem_check", box) == []
    if history.documents:
        assert_sound_chains(db, box)
