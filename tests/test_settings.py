"""mem_configure and mem_status."""

import pytest
from client import refused
from support import BAD_VALUE, configure, install, now_true


def test_every_setting_is_listed_with_its_default_and_meaning(db, box):
    listed = db.rows("SELECT * FROM memory.settings")
    effective = configure(db, box)
    assert {row.name for row in listed} == set(effective)
    assert set(effective) >= {"time_zone", "source_priority", "single_valued", "buckets", "log_recalls"}
    assert all(row.description for row in listed)
    assert (effective["time_zone"], effective["log_recalls"]) == ("UTC", False)


def test_keys_merge_and_null_resets_one(db, box):
    configure(db, box, time_zone="Asia/Tokyo")
    merged = configure(db, box, log_recalls=True)
    assert (merged["time_zone"], merged["log_recalls"]) == ("Asia/Tokyo", True)
    assert configure(db, box, time_zone=None)["time_zone"] == "UTC"
    assert db.value("SELECT settings FROM memory.configuration WHERE containers = %s", box) == {"log_recalls": True}


def test_most_specific_setting_wins(connect, new_database):
    db = install(connect, new_database)
    configure(db, "eu:be:ana", time_zone="Asia/Tokyo")
    configure(db, "eu:be:*", time_zone="Europe/Brussels")
    configure(db, "eu:*", time_zone="Europe/Paris")
    configure(db, None, time_zone="America/Lima", log_recalls=True)
    effective = [configure(db, name) for name in ("eu:be:ana", "eu:be:ben", "eu:fr", "us")]
    assert [row["time_zone"] for row in effective] == ["Asia/Tokyo", "Europe/Brussels", "Europe/Paris", "America/Lima"]
    assert all(row["log_recalls"] for row in effective)


def test_prefix_setting_reaches_containers_made_later(db, box):
    configure(db, f"{box}:*", source_priority=["crm"])
    db.ingest(f"{box}:ana", "I live in Leeds.", source="crm")
    db.ingest(f"{box}:ana", "I live in Ghent.")
    assert "Ghent" not in now_true(db, f"{box}:ana")


@pytest.mark.parametrize(
    "bad",
    [
        {"timezone": "UTC"},
        {"time_zone": "Mars/Olympus"},
        {"time_zone": 3},
        {"log_recalls": "perhaps"},
        {"source_priority": "crm"},
        {"single_valued": [1]},
        {"buckets": ["food"]},
        {"buckets": {"static": "clashes with a section"}},
    ],
    ids=str,
)
def test_bad_setting_is_refused_and_changes_nothing(db, box, bad):
    before = configure(db, box)
    with refused(BAD_VALUE):
        configure(db, box, **{"log_recalls": True, **bad})
    assert configure(db, box) == before


def test_status_reports_version_model_and_worker(db):
    status = {row.item: row for row in db.call("mem_status")}
    assert db.value("SELECT extversion FROM pg_extension WHERE extname = 'memory'") in status["version"].value
    assert status["model"].ok and "MiniLM" in status["model"].value
    assert "worker" in status
    assert all(row.hint for row in status.values() if not row.ok)
