"""The folder that holds the embedding model."""

import shutil
import subprocess
from pathlib import Path

import psycopg
import pytest
from client import refused
from support import single_server

pytestmark = single_server("a session's model folder does not reach the workers")

MODEL = "all-MiniLM-L6-v2.int8"


@pytest.fixture
def installed_model(pg_config):
    share = subprocess.run([pg_config, "--sharedir"], capture_output=True, text=True, check=True).stdout.strip()
    return Path(share) / "memory" / MODEL


@pytest.fixture
def folder(server, admin, box):
    """An empty model folder that the server can read, in use by `admin`."""
    path = server.folder / box.replace(":", "-")
    path.mkdir(mode=0o755)
    admin.run("SELECT set_config('memory.model_dir', %s, false)", str(path))
    yield path
    shutil.rmtree(path)


def test_model_is_read_from_the_chosen_folder(db, admin, folder, installed_model):
    shutil.copy(installed_model, folder)
    assert admin.scalar("mem_embed", "the dog") == db.scalar("mem_embed", "the dog")


def test_missing_model_is_reported_until_it_is_put_there(admin, folder, installed_model, box):
    with refused("58P01", str(folder)):
        admin.ingest(box, "I live in Leeds.")
    (status,) = [row for row in admin.call("mem_status") if row.item == "model"]
    assert not status.ok and status.hint
    for model in installed_model.parent.iterdir():
        (folder / model.name).symlink_to(model)
    admin.ingest(box, "I live in Leeds.")
    assert len(admin.current(box)) == 1


DAMAGE = {
    "empty": lambda model: b"",
    "truncated": lambda model: model[: len(model) // 2],
    "web page": lambda model: b"<html>Not found</html>" * 100,
    "overwritten header": lambda model: model[:8] + b"\xff" * 64 + model[72:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_model_is_a_plain_error(admin, folder, installed_model, damage):
    (folder / MODEL).write_bytes(DAMAGE[damage](installed_model.read_bytes()))
    with refused("XX001"):
        admin.call("mem_embed", "the dog")
    admin.run("RESET memory.model_dir")
    assert admin.scalar("mem_embed", "the dog")


def test_views_and_forgetting_work_without_the_model(db, admin, folder, box):
    memory = db.add(box, "The door is red.")
    assert admin.current(box) == ["The door is red."]
    admin.call("mem_forget", box, memory)
    assert admin.call("mem_erase_container", box)


def test_only_a_superuser_chooses_the_folder(db):
    db.call("mem_embed", "the dog")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.run("SET memory.model_dir = 'elsewhere'")


def test_vector_is_the_same_in_every_connection_and_order(db, connect):
    first = db.scalar("mem_embed", "the dog")
    other = connect()
    other.call("mem_embed", "a much longer text about interest rates and the price of bread " * 50)
    assert other.scalar("mem_embed", "the dog") == first


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs /proc")
def test_embedding_starts_no_thread(db, box):
    db.ingest(box, "I live in Leeds.")
    db.search(box, "home")
    assert len(list(Path(f"/proc/{db.connection.info.backend_pid}/task").iterdir())) == 1
