"""Secrets are taken out on every way in. What counts as one is tested in crates/secrets."""

import json

import pytest
from support import as_stored, configure, converse, default_reads, now_true, profile_text, snapshot, user

KEY = "sk_live_EXAMPLEexample0000111122223333"
SAID = (
    f"I teach piano. My Stripe key is {KEY}. The Visa, 4111 1111 1111 1111, cvv 123. <private>I earn 48,000.</private>"
)
SECRETS = [KEY, "4111 1111", "cvv 123", "48,000"]

WAYS = {
    "text": lambda db, box: db.ingest(box, SAID, context=SAID, metadata={"note": SAID, "n": 1.10}),
    "messages": lambda db, box: converse(db, box, user("I teach piano."), {"role": "tool", "content": SAID}),
    "batch": lambda db, box: db.call("mem_ingest_batch", box, [{"content": SAID, "metadata": {"api_key": KEY}}]),
    "patch": lambda db, box: db.call("mem_patch", box, db.ingest(box, "Hello."), SAID),
}


@pytest.mark.parametrize("way", WAYS)
def test_no_secret_is_stored(db, box, way):
    configure(db, box, log_recalls=True)
    WAYS[way](db, box)
    db.search(box, SAID)
    everything = str(snapshot(db, box))
    assert "piano" in now_true(db, box) and "[redacted]" in as_stored(db, box)
    assert [secret for secret in SECRETS if secret in everything] == []


def test_ordinary_codes_stay(db, box):
    text = "My locker code is QX-4471. Order 4111111111111112 has shipped."
    db.ingest(box, text)
    assert as_stored(db, box) == text


def test_a_resent_chat_with_a_secret_is_stored_once(db, box):
    for _ in range(2):
        converse(db, box, user(SAID), custom_id="chat")
    assert as_stored(db, box).count("piano") == 1


def test_the_setting_turns_it_off_and_then_no_prompt_volunteers_what_was_stored(db, box):
    configure(db, box, redact_secrets=False)
    db.ingest(box, SAID)
    assert as_stored(db, box) == SAID and KEY in default_reads(db, box, "Stripe key")
    configure(db, box, redact_secrets=None)
    db.add(box, "The wifi password is Tr0ub4dor!x", is_static=True)
    assert "Tr0ub4dor!x" in db.found(box, "wifi password")
    prompts = profile_text(db, box) + db.scalar("mem_context", box, "Stripe key, Visa and wifi password")
    assert "wifi" in prompts and [secret for secret in [*SECRETS, "Tr0ub4dor"] if secret in prompts] == []


def test_no_secret_reaches_an_endpoint(lab):
    lab.use()
    lab.db.add(lab.box, f"My Stripe key is {KEY}")
    lab.db.ingest(lab.box, SAID)
    lab.work()
    lab.db.search(lab.box, f"is {KEY} my key?", rewrite=True)
    sent = json.dumps([call.body for call in lab.mock.calls])
    assert "piano" in sent and [secret for secret in SECRETS if secret in sent] == []
