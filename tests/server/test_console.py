"""The console, in headless Chromium."""

from .browser import PAINTED, open_tab, press, rows, visit
from .scenes import contest, infer, many_notes

MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> is a tag that I like'


def test_signing_in_searching_and_replaying_by_keyboard(page, expect, api, sql, tag):
    sql.ingest(tag, "Hello there. I live in Leeds.", said_at="2020-01-10")
    sql.ingest(tag, "Big news! I moved to Ghent last week.", said_at="2022-09-14")
    sql.add(tag, "My name is Nadia", is_static=True)
    sql.add(f"{tag}_newer", "I love ramen")
    listed, detail, keys = rows(page), page.locator("#detail"), page.keyboard

    page.goto(api.url)
    page.get_by_label("API key").fill("sm_wrong")
    keys.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("API key").fill(api.key)
    keys.press("Enter")
    expect(listed).to_contain_text(["ramen"])
    page.locator("#pick").press("Enter")
    keys.type(tag)
    expect(page.locator("#picker button")).to_have_count(2)
    for key in ["ArrowDown", "ArrowDown", "Enter"]:
        keys.press(key)
    expect(listed.filter(has_text="Nadia").locator(".badge")).to_have_text(["Latest", "Static"])
    expect(listed.filter(has_text="Leeds")).to_contain_text("Superseded")
    page.wait_for_function(PAINTED)

    page.locator("#time").press("Home")
    expect(page.locator("#moment")).to_contain_text("2020")
    expect(listed.filter(has_text="Leeds")).to_contain_text("Latest")
    expect(listed.filter(has_text="Ghent")).to_have_count(0)
    keys.press("End")

    keys.press("/")
    keys.type("Where do I live?\n")
    expect(listed.first.locator(".score")).to_be_visible()
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(detail.locator("h2")).to_contain_text("Ghent")
    expect(detail.locator(".signals")).to_contain_text("vector")
    expect(detail.locator(".history li")).to_contain_text(["Ghent", "Leeds"])
    expect(detail.locator("mark")).to_contain_text("moved to Ghent")
    keys.press("Escape")
    expect(detail).to_be_hidden()
    expect(listed.first).to_be_focused()


def test_forgetting_has_a_preview_and_an_undo(page, expect, api, sql, tag):
    for content in ["Project Titan ships in May", "I love ramen"]:
        sql.add(tag, content)
    visit(page, api, tag)
    titan = rows(page, "Titan")
    expect(titan).to_contain_text("Latest")
    assert api.key not in page.url

    page.get_by_role("button", name="Forget a topic").click()
    page.keyboard.type("Project Titan\n")
    expect(page.locator("#forget label")).to_have_text(["Project Titan ships in May"])
    assert len(sql.current(tag)) == 2
    page.get_by_role("button", name="Forget 1 item").click()
    expect(titan).to_contain_text("Forgotten")
    assert sql.current(tag) == ["I love ramen"]
    page.get_by_role("button", name="Undo").click()
    expect(titan).to_contain_text("Latest")

    titan.click()
    page.get_by_role("button", name="Forget this memory").click()
    page.get_by_role("button", name="Restore").click()
    expect(titan).to_contain_text("Latest")
    page.get_by_role("tab", name="Activity").click()
    expect(page.locator("#panel .badge", has_text="restored")).to_have_count(2)


def test_the_review_queue_approves_and_undoes(page, expect, api, sql, tag):
    guess = infer(sql, tag)
    visit(page, api, tag)
    expect(rows(page, guess.content)).to_contain_text("Inference")
    page.get_by_role("tab", name="Review").click()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#panel")).to_contain_text("Nothing to review")
    assert sql.call("mem_inferred", tag) == []
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#panel .card")).to_contain_text(guess.content)
    expect(page.locator("#panel .evidence [data-id]")).to_have_count(guess.support)
    rows(page, guess.content).click()
    expect(page.locator("#detail section").first).to_contain_text("Snowdon")
    page.get_by_role("tab", name="Activity").click()
    expect(page.locator("#panel li").first).to_contain_text("queued")


def test_stored_text_stays_text_and_a_read_key_sees_no_buttons(page, expect, new_key, sql, tag):
    sql.add(tag, MARKUP, source=MARKUP, metadata={"note": MARKUP})
    reader = new_key("--access", "read")
    for route in ("add", "correct", "revive", "restore", "forget", "review"):
        reader(f"POST /console/api/{route}", 403, container=tag, content="Tea")
    visit(page, reader, tag)
    rows(page).click()
    expect(page.locator("#detail h2")).to_have_text(MARKUP)
    expect(page.locator("main img, main b")).to_have_count(0)
    for name in ("Forget", "Correct", "Add a memory"):
        expect(page.get_by_role("button", name=name)).to_have_count(0)


def test_ten_thousand_memories_are_paged_and_drawn_in_part(page, expect, api, sql, connect, tag):
    many_notes(sql, connect("postgres", "served"), tag, 10_000)
    visit(page, api, tag)
    listed = rows(page)
    expect(page.locator("#counts")).to_contain_text("10,000 current")
    expect(page.locator("#drawn")).to_have_text("Drawing 800 of 10,000")
    page.get_by_role("button", name="9,900 more").press("Enter")
    expect(listed).to_have_count(200)
    page.locator("#time").press("Home")
    expect(listed).to_contain_text(["Note 9999"])
    listed.first.press("Enter")
    expect(page.locator("#detail h2")).to_have_text("Note 9999")
    sql.call("mem_erase_container", tag)


def test_adding_correcting_and_reversing_a_retirement(page, expect, api, sql, tag):
    sql.ingest(tag, "I live in Leeds.", said_at="2025-01-10")
    sql.ingest(tag, "I moved to Ghent.", said_at="2025-02-10")
    visit(page, api, tag)
    rows(page, "Leeds").click()
    press(page, "Make it current again")
    expect(rows(page, "Leeds")).to_contain_text("Latest")

    press(page, "Add a memory")
    page.get_by_label("Memory", exact=True).fill("The door is red")
    press(page, "Save")
    expect(page.locator("#detail h2")).to_have_text("The door is red")
    press(page, "Correct")
    page.get_by_label("Memory", exact=True).fill("The door is teal")
    press(page, "Save")
    expect(page.locator("#detail .history .text")).to_have_text(["The door is teal", "The door is red"])
    assert sql.current(tag) == ["User lives in Leeds.", "User moved to Ghent.", "The door is teal"]
    press(page, "Undo", "#toast")
    expect(rows(page, "is red")).to_contain_text("Latest")
    assert "The door is teal" not in sql.current(tag)


def test_a_correction_of_what_has_changed_since_is_refused_and_its_words_stay(page, expect, api, sql, tag):
    door = sql.add(tag, "The door is red")
    visit(page, api, tag)
    rows(page).click()
    press(page, "Correct")
    sql.call("mem_patch", tag, door, "The door is blue")
    page.get_by_label("Memory", exact=True).fill("The door is teal")
    press(page, "Save")
    expect(page.locator("#editor .problem")).to_contain_text("no longer the current version")
    expect(page.get_by_label("Memory", exact=True)).to_have_value("The door is teal")
    assert sql.current(tag) == ["The door is blue"]


def test_a_contested_pair_is_settled_either_way(page, expect, api, sql, connect, tag):
    contest(sql, connect("postgres", "served"), tag)
    visit(page, api, tag)
    expect(rows(page, "heron")).to_contain_text("Contested")
    open_tab(page, "Review")
    expect(page.locator(".card")).to_contain_text("70% likely")
    expect(page.locator(".card .evidence")).to_contain_text("otter")
    press(page, "Retire the older")
    expect(page.locator("#panel")).to_contain_text("Nothing to review")
    assert len(sql.current(tag)) == 1
    press(page, "Undo", "#toast")
    rows(page, "heron").click()
    press(page, "Keep both", "#detail")
    expect(page.locator("#panel")).to_contain_text("Nothing to review")
    assert len(sql.current(tag)) == 2


def test_documents_are_browsed_masked_forgotten_and_restored(page, expect, api, sql, tag):
    notes = [{"content": f"Note {number}", "said_at": "2024-01-01", "extract_facts": False} for number in range(55)]
    sql.call("mem_ingest_batch", tag, notes)
    sql.ingest(tag, "I keep bees. My locker code is QX-4471.", custom_id="intro")
    sql.call("mem_forget_matching", tag, "QX-4471", dry_run=False)
    visit(page, api, tag)
    open_tab(page, "Documents")
    press(page, "6 more")
    expect(rows(page)).to_have_count(56)
    rows(page, "intro").click()
    expect(page.locator("#detail blockquote")).to_have_text("I keep bees. […].")
    expect(page.locator("#panel")).not_to_contain_text("4471")
    press(page, "Forget this document")
    expect(rows(page, "intro")).to_contain_text("Forgotten")
    assert sql.current(tag) == []
    press(page, "Restore")
    press(page, "User keeps bees", "#detail")
    expect(page.locator("#detail .badges")).to_have_text("Latest")
    press(page, "Open the document")
    expect(page.locator("#detail h2")).to_have_text("intro")


def test_activity_undoes_each_kind_of_change_at_any_later_time(page, expect, api, sql, connect, tag):
    guess = infer(sql, tag)
    older, _ = contest(sql, connect("postgres", "served"), tag)
    door = sql.add(tag, "The door is red")
    sql.add(tag, "Project Titan ships in May")
    sql.ingest(tag, "Invoice 17 is attached.", extract_facts=False)
    before = sorted(sql.current(tag))
    sql.call("mem_review", tag, guess.id, "approve")
    sql.call("mem_review", tag, older, "approve")
    sql.call("mem_patch", tag, door, "The door is teal")
    sql.call("mem_forget_matching", tag, "Project Titan", dry_run=False)
    sql.call("mem_forget", tag, sql.search(tag, "invoice")[0].id)
    other = sql.add(tag, "Zebra")
    for _ in range(30):
        sql.call("mem_restore", tag, sql.scalar("mem_forget", tag, other))
    sql.call("mem_erase", tag, other)

    visit(page, api, tag)
    open_tab(page, "Activity")
    expect(page.locator("#panel").get_by_role("button", name="Undo")).to_have_count(0)
    press(page, "older")
    for kind, left in [("forgotten", 2), ("forgotten", 1), ("patched", 1), ("reviewed", 2), ("reviewed", 1)]:
        undoable = page.locator("#panel li").filter(has=page.locator(".badge", has_text=kind)).get_by_role("button")
        expect(undoable).to_have_count(left)
        undoable.first.click()
        expect(undoable).to_have_count(left - 1)
    assert sorted(sql.current(tag)) == before and "Invoice" in sql.found(tag, "invoice")
    assert len(sql.call("mem_inferred", tag)) == len(sql.call("mem_contested", tag)) == 1
