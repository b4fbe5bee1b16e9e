"""`memory-server import` and `export`. The forms of each file are tested in crates/import."""

import json
import subprocess

import pytest

from devtools import serve

TABLE = "id,date,text\n1,2026-01-10,I live in Leeds.\n2,2026-09-14,I moved to Ghent. The café is près.\n"


@pytest.fixture
def command(db):
    def command(*arguments):
        program = [serve.binary(), "--database-url", db.url, *arguments]
        return subprocess.run(program, capture_output=True, text=True, check=False)

    return command


def documents(db, box):
    return db.rows("SELECT custom_id, content, said_at FROM memory.documents WHERE container = %s ORDER BY 1", box)


def test_a_folder_is_imported_once_however_often_the_command_runs(command, db, box, tmp_path):
    folder = tmp_path / "notes"
    (folder / "old" / ".git").mkdir(parents=True)
    (folder / "old" / ".git" / "hidden.txt").write_text("Not this.")
    (folder / "old" / "bees.md").write_text("# Bees\n\nI keep bees on the roof.")
    (folder / "photo.png").write_bytes(b"\x89PNG\0")
    (folder / "chat.jsonl").write_text('{"role": "user", "content": "I am allergic to peanuts."}\n')
    (folder / "moves.csv").write_text(TABLE)
    for _ in range(2):
        assert command("import", "--container", box, folder).stdout == "Imported 4 item(s) from 3 file(s).\n"
        names = ["notes/chat.jsonl", "notes/moves.csv#1", "notes/moves.csv#2", "notes/old/bees.md"]
        assert [document.custom_id for document in documents(db, box)] == names
        assert db.value("SELECT max(source_count) FROM memory.versions WHERE container = %s", box) == 1
    assert "Leeds" not in db.found(box, "where do I live?")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_from_a_spreadsheet_gives_the_same_documents(command, db, box, tmp_path, encoding):
    file = tmp_path / "moves.csv"
    file.write_text(TABLE, encoding="utf-8")
    command("import", "--container", box, file)
    saved = (
        "My moves\n\n" + TABLE.replace(",", ";").replace("text", "Text").replace("2026-01-10", "10.01.2026") + ";;\n"
    )
    file.write_text(saved, encoding=encoding, newline="\r\n")
    assert command("import", "--container", f"{box}:saved", "--day-first", file).returncode == 0
    assert documents(db, f"{box}:saved") == documents(db, box) != []


def test_a_refused_row_is_named_and_the_import_resumes(command, db, box, tmp_path):
    file = tmp_path / "rows.csv"
    rows = "text,importance\n" + "".join(f"Parcel {n} is late.,low\n" for n in range(55))
    file.write_text(rows + "The last one.,urgent\n")
    refusal = command("import", "--container", box, file)
    assert refusal.returncode == 1
    assert "rows.csv: line 57" in refusal.stderr and "urgent" in refusal.stderr
    file.write_text(rows + "The last one.,high\n")
    assert command("import", "--container", box, file).returncode == 0
    assert len(documents(db, box)) == 56


def test_an_export_imports_under_its_own_name_or_another(command, db, box, tmp_path):
    db.ingest(box, "I live in Leeds.", said_at="2026-01-10")
    db.ingest(box, "I moved to Ghent.", said_at="2026-09-14")
    before, file = db.current(box), tmp_path / "export.jsonl"
    file.write_text(command("export", box).stdout)
    db.call("mem_erase_container", box)
    command("import", file)
    command("import", "--container", f"{box}:copy", file)
    assert db.current(box) == db.current(f"{box}:copy") == before
    assert "Leeds" in db.found(box, "where do I live?", as_of="2026-03-01")


def test_graphmem_nodes_and_edges(command, db, box, tmp_path):
    nodes = [
        {"id": "n1", "name": "Ilse Maes", "entity_type": "Person"},
        {"id": "n2", "name": "Acme", "entity_type": "Company"},
    ]
    edges = [{"id": "e1", "source_id": "n1", "target_id": "n2", "relation_type": "CEO_OF", "valid_from": "2018-07-01"}]
    nodes[0]["description"] = "A founder"
    for item in nodes + edges:
        item["user_id"] = box
    file = tmp_path / "graph.json"
    file.write_text(json.dumps({"nodes": nodes, "edges": edges}))
    for _ in range(2):
        assert command("import", file).stderr == ""
    assert [(edge.id, edge.source_name, edge.target_name) for edge in db.call("mem_edges", box)] == [
        ("e1", "Ilse Maes", "Acme")
    ]


def test_mistakes_say_what_to_do(command, box, tmp_path):
    file = tmp_path / "moves.csv"
    file.write_text(TABLE)
    assert "--container" in command("import", file).stderr
    assert "absent.csv" in command("import", "--container", box, tmp_path / "absent.csv").stderr
    assert "permission denied" in command("import", "--container", "not mine", file).stderr
    assert "is empty" in command("export", box).stderr
