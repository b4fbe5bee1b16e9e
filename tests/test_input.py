"""Input as it comes. Each layout is tested in crates/input; this is what they mean for memories and searches."""

import itertools
import json
import subprocess
import sys
import textwrap

import frameworks
import pytest
from support import FEB, JAN, as_stored, converse, default_reads, now_true, user, view

from devtools import clients
from devtools.home import ROOT


@pytest.mark.parametrize("framework", ["langgraph", "openai_agents", "pydantic_ai"])
def test_a_frameworks_own_history_gives_the_users_facts_and_no_others(db, box, framework):
    command = [sys.executable, frameworks.__file__, framework]
    done = subprocess.run(
        command, env={"PYTHONPATH": clients.frameworks()}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    for number, history in enumerate(json.loads(done.stdout.splitlines()[-1])):
        converse(db, f"{box}:{number}", *history)
        said = {(row.role, row.content) for row in view(db, "messages", f"{box}:{number}")}
        assert said >= {("user", frameworks.SAID), ("tool", frameworks.LOOKED_UP), ("assistant", frameworks.ANSWER)}
        known = now_true(db, f"{box}:{number}")
        assert "Leeds" in known and "peanuts" in known
        assert not any(word in known for word in ["Atlantis", "cloud", "Byte"])


def test_sentences_wrapped_at_any_width_give_the_same_memories(db, box):
    """The widths take turns, so that each sentence is read a few times rather than 61."""
    sentences = (ROOT / "crates/input/tests/sentences.txt").read_text().splitlines()
    paragraphs = [" ".join(sentences[at : at + 3]) for at in range(0, len(sentences), 3)]

    def memories(name, widths):
        text = "\n\n".join(map(textwrap.fill, paragraphs, itertools.cycle(widths)))
        db.ingest(f"{box}:{name}", text, said_at=JAN)
        return sorted((row.content, row.kind, row.is_latest) for row in view(db, "versions", f"{box}:{name}"))

    unwrapped = memories("unwrapped", [9999])
    assert len(sentences) == 150 and len(unwrapped) > 50
    assert memories("narrow", [40]) == unwrapped
    assert memories("widening", range(41, 101)) == unwrapped
    assert memories("narrowing", range(100, 40, -1)) == unwrapped


@pytest.mark.parametrize(
    "text",
    [
        "<|start|>user<|message|>I live in Graz.<|end|>\n<|start|>assistant<|message|>I live in Tartu.<|end|>",
        "[Session 7]\n1. [user] I live in Graz.\n2. [assistant] I live in Tartu.",
        json.dumps([user("I live in Graz."), {"role": "assistant", "content": "I live in Tartu."}]),
        "I live in Graz.\n<relevant-memories>\n- User lives in Tartu.\n</relevant-memories>",
        "[Tue 2026-03-10 09:14 CET] I live in Graz.\n<system-reminder>I live in Tartu.</system-reminder>",
        "\x1b[32mI live in Graz.\x1b[0m",
        "<b>I live in Graz.</b>&nbsp;",
        "I live in Graz.\n\n-----Original Message-----\nFrom: Fiona\n\nI live in Tartu.",
    ],
)
def test_only_the_users_own_words_give_facts(db, box, text):
    db.ingest(box, text)
    (memory,) = view(db, "versions", box)
    assert "Graz" in memory.content and "2026" not in memory.content


def test_notes_in_markdown_give_facts(db, box):
    db.ingest(box, "---\ntitle: Me\n---\n# Me\n\n- Owns a cargo bike\n\n| Field | Value |\n|---|---|\n| City | Malmö |")
    assert "cargo bike" in now_true(db, box) and "Malmö" in now_true(db, box)


def test_speakers_in_a_group_do_not_retire_each_other(db, box):
    db.ingest(box, "Tomas(telegram:7741): I work at Orla Foods.\nInes(telegram:9920): I work at Birch Bank.")
    ines, tomas = sorted(db.current(box))
    assert "Ines" in ines and "Birch" in ines and "Tomas" in tomas and "Orla" in tomas


def test_html_is_stored_as_it_came_and_shown_and_masked_as_text(db, box):
    mail = (
        "<html><head><style>p { color: red }</style></head>"
        "<body><p>I live in <b>Bristol</b>. I keep bees.</p></body></html>"
    )
    db.ingest(box, mail, said_at=JAN)
    assert as_stored(db, box) == mail
    assert db.found(box, "Bristol", mode="documents") == "I live in Bristol. I keep bees."
    db.ingest(box, "I moved to Ghent.", said_at=FEB)
    reads = default_reads(db, box, "bees in Bristol")
    assert "bees" in reads and not any(word in reads for word in ["Bristol", "color", "<b>", "</b>"])


def test_a_blob_is_kept_but_neither_read_nor_shown(db, box):
    text = f"I live in Leeds. data:image/png;base64,{'iVBORw0KGgoAAAANSUhEUg' * 30_000}"
    db.ingest(box, text)
    assert as_stored(db, box) == text and len(db.current(box)) == 1 and len(view(db, "chunks", box)) == 2
    assert "iVBOR" not in default_reads(db, box, "iVBORw0KGgoAAAANSUhEUg image")


def test_the_last_row_of_a_table_comes_with_its_header(db, box):
    rows = "".join(f"| washer {number} | aisle {number}, at the very back |\n" for number in range(29))
    db.ingest(box, f"| Part | Shelf |\n|---|---|\n{rows}| grommet | the loft |\n", extract_facts=False)
    assert "Part: grommet; Shelf: the loft" in db.found(box, "which shelf is the grommet on?", k=1)


def test_yesterday_goes_by_the_offset_of_its_message(db, box):
    said, at = "I ran a half marathon yesterday.", "2026-03-11T07:30+10:00"
    converse(db, box, user(said, at=at))
    db.call("mem_ingest_batch", f"{box}:batch", [{"content": said, "said_at": at}])
    for container in [box, f"{box}:batch"]:
        assert "10 March" in now_true(db, container)
        db.call("mem_reread", container)
        assert "10 March" in now_true(db, container)
