"""`memory-server import` and `export`. The forms of each file are tested in crates/import."""

import json
import subprocess
import zipfile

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
        imported, skipped = command("import", "--container", box, folder).stdout.splitlines()
        assert imported == "Imported 4 item(s) from 3 file(s)." and "Skipped 1" in skipped and "photo.png" in skipped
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
    arguments = ["import", "--container", f"{box}:saved", "--day-first", file]
    if encoding == "cp1252":
        refusal = command(*arguments).stderr
        assert "line 5" in refusal and "--encoding" in refusal
        arguments += ["--encoding", "windows-1252"]
    assert command(*arguments).returncode == 0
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


def test_two_files_of_one_name_both_stay(command, db, box, tmp_path):
    for month, text in [("jan", "I keep bees."), ("feb", "I own a kayak.")]:
        (tmp_path / month).mkdir()
        (tmp_path / month / "notes.md").write_text(text)
    for months in [["jan"], ["feb"], ["feb", "jan"]]:
        assert (
            command("import", "--container", box, *(tmp_path / month / "notes.md" for month in months)).returncode == 0
        )
    assert [row[:2] for row in documents(db, box)] == [("feb/notes.md", "I own a kayak."), ("notes.md", "I keep bees.")]
    (tmp_path / "jan").rename(tmp_path / "old")
    command("import", "--container", box, "--moved", tmp_path / "old" / "notes.md")
    assert len(documents(db, box)) == 2


def test_a_row_that_left_its_file_leaves_the_container(command, db, box, tmp_path):
    file = tmp_path / "rows.csv"
    file.write_text("text,topic\nI keep bees.,a\nI own a kayak.,b\n,c\n")
    assert "Skipped 1 row(s)" in command("import", "--container", box, file).stdout
    file.write_text("text,topic\nI keep bees.,a\n")
    assert "Removed 1" in command("import", "--container", box, file).stdout
    assert "bees" in db.found(box, "bees") and "kayak" not in db.found(box, "kayak")


def test_an_import_that_stores_nothing_fails_and_says_why(command, box, tmp_path):
    (tmp_path / "report.docx").write_bytes(b"PK")
    done = command("import", "--container", box, tmp_path)
    assert done.returncode == 1 and "report.docx" in done.stdout and ".pdf" in done.stderr


AT, NOON = 1_710_417_600, "2024-03-14T12:00:00Z"
HOME, JOKE = "I live in Leeds.", "I live in the cloud."


def chatgpt(name, text, **fields):
    def node(parent, role, text, late=0):
        content = {"content_type": "text", "parts": [text]}
        return {"parent": parent, "message": {"author": {"role": role}, "content": content, "create_time": AT + late}}

    nodes = {"0": {"parent": None, "message": None}, "1": node("0", "user", text)}
    nodes |= {"2": node("1", "assistant", "Retried.", -9), "3": node("1", "assistant", JOKE)}
    return {"id": name, "mapping": nodes, "current_node": None, "safe_urls": ["x" * 99] * 900, **fields}


def claude_code(kind, content, uuid, **fields):
    line = {"type": kind, "sessionId": "s", "uuid": uuid, "timestamp": NOON, **fields}
    return json.dumps({**line, "message": {"id": "same", "role": kind, "content": content}})


def slack(user, text, **fields):
    return {"type": "message", "user": user, "ts": f"{AT}.00000{user[1]}", "text": text, **fields}


def telegram(number, name, text, kind="message"):
    return {"id": number, "type": kind, "date_unixtime": str(AT), "from": name, "text": text}


WITH_ASSISTANT = [("user", None, HOME), ("assistant", None, JOKE)]
GROUP = [("user", "Kai Roth", HOME), ("user", "Ines", "Hi Kai Roth & all")]
EXPORTS = {
    "ChatGPT": (WITH_ASSISTANT, {
        "conversations.json": [chatgpt("a", HOME), chatgpt("b", "I am in debt.", is_do_not_remember=True)],
        "user.json": {"id": "user-1", "email": "kai@example.org"},
        "chat.html": "<p>I am in debt.</p>",
    }),
    "Claude": (WITH_ASSISTANT, {
        "conversations.json": [{"uuid": "a", "name": "Home", "created_at": NOON, "chat_messages": [
            {"uuid": "1", "sender": "human", "text": HOME, "content": [], "created_at": NOON},
            {"uuid": "2", "sender": "assistant", "text": "Hm.", "created_at": NOON,
             "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": JOKE}]},
        ]}],
        "users.json": [{"uuid": "u", "full_name": "Kai"}],
        "projects.json": [{"uuid": "p", "name": "Empty", "prompt_template": "", "docs": []}],
    }),
    "Claude Code": ([WITH_ASSISTANT[0], ("tool", None, "I live in a file."), WITH_ASSISTANT[1]], {
        "s.jsonl": "\n".join([
            json.dumps({"type": "summary", "summary": "A chat", "leafUuid": "4"}),
            claude_code("user", "I am a caveat.", "0", isMeta=True),
            claude_code("user", HOME, "1"),
            claude_code("assistant", [{"type": "tool_use", "name": "Read", "input": {}}], "2"),
            claude_code("user", [{"type": "tool_result", "content": "I live in a file."}], "3"),
            claude_code("assistant", [{"type": "text", "text": JOKE}], "4"),
        ]),
    }),
    "Open WebUI": (WITH_ASSISTANT, {
        "chats.json": [{"id": "a", "user_id": "u", "created_at": AT,
                        "chat": {"history": {"currentId": "3", "messages": {
            "1": {"id": "1", "parentId": None, "role": "user", "content": HOME, "timestamp": AT},
            "2": {"id": "2", "parentId": "1", "role": "assistant", "content": "Retried.", "timestamp": AT},
            "3": {"id": "3", "parentId": "1", "role": "assistant", "content": JOKE, "timestamp": AT},
        }}}}],
    }),
    "Slack": (GROUP, {
        "users.json": [{"id": "U1", "name": "kai", "profile": {"real_name": "Kai Roth"}}, {"id": "U2", "name": "Ines"}],
        "channels.json": [{"id": "C1", "name": "general"}],
        "general/2024-03-14.json": [
            slack("U3", "<@U3> has joined", subtype="channel_join"), slack("U1", HOME),
            slack("U2", "Hi <@U1> &amp; all"),
        ],
    }),
    "Telegram": (GROUP, {
        "result.json": {"name": "Us", "type": "private_group", "id": 7, "messages": [
            telegram(1, None, "", "service"), telegram(2, "Kai Roth", HOME),
            telegram(3, "Ines", ["Hi ", {"type": "mention_name", "text": "Kai Roth"}, " & all"]),
        ]},
    }),
    "WhatsApp": (GROUP, {
        "_chat.txt": f"[14/03/2024, 12:00:00] Kai Roth: {HOME}\r\n[14/03/2024, 12:00:00] Ines: Hi Kai Roth & all\r\n",
    }),
}  # fmt: skip


@pytest.mark.parametrize("service", EXPORTS)
def test_an_export_keeps_its_speakers_and_dates_zipped_or_not(command, db, box, tmp_path, service):
    expected, files = EXPORTS[service]
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
        archive.extractall(tmp_path / "export")
    for name in ["export.zip", "export", "export"]:
        done = command("import", "--container", f"{box}:{name}", tmp_path / name)
        assert done.returncode == 0, done.stderr
        rows = db.rows("SELECT * FROM memory.messages WHERE container = %s ORDER BY position", f"{box}:{name}")
        assert [(row.role, row.speaker, row.content) for row in rows] == expected
        assert {int(row.said_at.timestamp()) for row in rows} == {AT} and len(documents(db, f"{box}:{name}")) == 1


def test_each_of_mem0s_users_gets_a_container(command, db, box, tmp_path):
    def memory(user, text):
        return {"id": text, "memory": text, "user_id": user, "created_at": NOON, "updated_at": None, "metadata": None}

    file = tmp_path / "mem0.json"
    results = [memory("ann", "Likes hiking"), memory("bo", "Wifi password is Tr0ub4dor!x"), memory("bo", "Is a nurse")]
    file.write_text(json.dumps({"results": results}))
    assert "second user" in command("import", "--container", box, file).stderr
    for _ in range(2):
        assert command("import", "--container", f"{box}:*", file).stderr == ""
        assert db.current(f"{box}:ann") == ["Likes hiking"]
        assert db.current(f"{box}:bo") == ["Is a nurse", "Wifi password is [redacted]"]
    assert db.value("SELECT source_count FROM memory.memories WHERE container = %s", f"{box}:ann") == 1
