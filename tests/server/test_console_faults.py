"""The console when requests are slow or fail, and on other people's screens and clocks."""

import pytest
from client import eventually

from .browser import PAINTED, delayed, failing, open_tab, pick, press, rows, visit
from .scenes import contest, many_notes


@pytest.fixture
def two(sql, tag):
    sql.add(f"{tag}_a", "Ann keeps bees")
    sql.add(f"{tag}_b", "Bo plays chess")
    return f"{tag}_a", f"{tag}_b"


@pytest.mark.parametrize("by", ["mouse", "keyboard"])
def test_a_double_press_decides_once(page, expect, api, sql, connect, tag, by):
    admin = connect("postgres", "served")
    contest(sql, admin, tag)
    contest(sql, admin, tag, "Mei's desk is by the lift.", "Mei has been seen on the third floor.")
    visit(page, api, tag)
    open_tab(page, "Review")
    first = page.get_by_role("button", name="Keep both").first
    first.focus()
    box = first.bounding_box()
    hit = {
        "mouse": lambda: page.mouse.click(box["x"] + 9, box["y"] + 9),
        "keyboard": lambda: page.keyboard.press("Enter"),
    }
    # The page's timers stand still, so the second press comes as soon after the first as any could.
    page.clock.install()
    page.clock.pause_at(4e9)
    hit[by]()
    expect(page.locator(".card")).to_have_count(1)
    hit[by]()
    page.clock.resume()
    expect(page.get_by_role("button", name="Keep both")).to_be_enabled()
    assert len(sql.call("mem_contested", tag)) == 1


def test_one_containers_memories_never_show_under_anothers_name(page, expect, api, two):
    visit(page, api, two[0])
    rows(page, "bees").click()
    expect(page.locator("#detail")).to_contain_text("bees")
    with delayed(page, "graph"):
        pick(page, two[1])
        expect(page.locator("#panel")).to_have_text("Loading…")
        expect(page.locator("body")).not_to_contain_text("bees")
        expect(page.locator("#counts")).to_be_empty()
        pick(page, two[0])
        expect(rows(page)).to_contain_text(["bees"])
    expect(rows(page)).to_contain_text(["bees"])
    with failing(page, "graph"):
        pick(page, two[1])
        expect(page.locator("#panel [role=alert]")).to_contain_text("did not answer")
        expect(page.locator("body")).not_to_contain_text("bees")
    press(page, "Try again")
    expect(rows(page)).to_contain_text(["chess"])


def test_a_revoked_or_narrower_key_clears_the_screen(page, expect, api, new_key, sql, two):
    wide = new_key()
    visit(page, wide, two[0])
    expect(rows(page)).to_contain_text(["bees"])
    sql.run(
        "SELECT mem_revoke_api_key(id) FROM (SELECT id FROM memory.api_keys ORDER BY created_at DESC LIMIT 1) newest"
    )
    press(page, "Refresh")
    page.get_by_label("API key").fill(new_key("--container", two[1]).key)
    expect(page.locator("body")).not_to_contain_text("bees")
    page.keyboard.press("Enter")
    expect(page.locator("#panel [role=alert]")).to_contain_text("does not reach")
    expect(page.locator("body")).not_to_contain_text("bees")


def test_an_undo_goes_to_the_container_of_its_change(page, expect, api, sql, two):
    visit(page, api, two[0])
    rows(page).click()
    with delayed(page, "forget"):
        press(page, "Forget this memory")
        pick(page, two[1])
    press(page, "Undo", "#toast")
    expect(page.locator("#toast")).to_contain_text("Restored")
    assert sql.current(two[0]) == ["Ann keeps bees"]


def test_a_change_is_not_lost_with_the_refresh_after_it(page, expect, api, sql, two):
    visit(page, api, two[0])
    rows(page).click()
    with failing(page, "graph", "memory", "queue"):
        press(page, "Forget this memory")
        expect(page.locator("#panel [role=alert]")).to_be_visible()
        expect(page.locator("#toast")).to_contain_text("Forgot 1 item")
    press(page, "Undo", "#toast")
    expect(rows(page)).to_contain_text(["Latest"])
    with failing(page, "forget"):
        press(page, "Forget this memory")
        expect(page.locator("#toast")).to_contain_text("may have been made")
    assert sql.current(two[0]) == ["Ann keeps bees"]


def test_a_failure_never_looks_like_an_answer(page, expect, api, two):
    visit(page, api, two[0])
    page.get_by_label("Search").fill("bees")
    page.keyboard.press("Enter")
    expect(page.locator("#panel .score")).to_be_visible()
    alert = page.locator("#panel [role=alert]")
    with failing(page, "search", "queue", "activity", "documents", "containers"):
        page.get_by_label("Search").fill("wasps")
        page.keyboard.press("Enter")
        expect(alert).to_be_visible()
        expect(rows(page)).to_have_count(0)
        for tab in ("Review", "Activity", "Documents"):
            open_tab(page, tab)
            expect(alert).to_be_visible()
        page.reload()
        expect(alert).to_be_visible()
    press(page, "Try again")
    expect(page.locator("#panel")).to_contain_text("No documents")


def test_a_preview_holds_only_for_the_topic_that_is_shown(page, expect, api, sql, tag):
    for content in ["Project Titan ships in May", "Project Atlas is late"]:
        sql.add(tag, content)
    visit(page, api, tag)
    press(page, "Forget a topic")
    topic, forget = page.get_by_label("Topic", exact=True), page.locator("#forget .danger")
    page.keyboard.type("Project Titan\n")
    expect(forget).to_be_enabled()
    topic.fill("Project Atlas")
    expect(forget).to_be_disabled()
    with delayed(page, "preview"):
        page.keyboard.press("Enter")
        topic.fill("Project Titan")
    expect(page.locator("#forget label")).to_have_count(0)
    expect(forget).to_be_disabled()


def test_a_topic_with_more_matches_than_one_batch_says_so_and_goes_on(page, expect, api, sql, tag):
    notes = [{"content": f"Titan note {number}", "extract_facts": False} for number in range(520)]
    sql.call("mem_ingest_batch", tag, notes)
    visit(page, api, tag)
    press(page, "Forget a topic")
    page.keyboard.type("Titan\n")
    expect(page.locator("#forget .note")).to_contain_text("the surest 500")
    page.locator("#forget label input").first.uncheck()
    press(page, "Forget 499 items")
    expect(page.locator("#forget label")).to_have_count(21)
    press(page, "Forget 20 items")
    expect(page.locator("#toast")).to_contain_text("Forgot 20 items")
    assert len(sql.call("mem_forget_matching", tag, "Titan")) == 1


def test_the_detail_follows_the_slider_and_days_are_the_containers(new_page, expect, api, sql, tag):
    sql.ingest(tag, "I live in Leeds.", said_at="2020-01-10 00:00Z")
    sql.ingest(tag, "I moved to Ghent.", said_at="2022-09-14 20:00Z")
    page = new_page(timezone_id="America/Los_Angeles")
    visit(page, api, tag)
    expect(rows(page, "Leeds")).to_contain_text("10 Jan 2020")
    rows(page, "Ghent").click()
    expect(page.locator("#detail > .badges")).to_contain_text("Latest")
    page.locator("#time").press("Home")
    expect(page.locator("#detail > .badges")).to_contain_text("Not yet true")
    expect(page.locator("#detail .history .latest")).to_contain_text("Leeds")
    sql.call("mem_configure", tag, {"time_zone": "Asia/Tokyo"})
    press(page, "Refresh")
    expect(page.locator("#detail dl")).to_contain_text("15 Sep")


@pytest.fixture
def crowded(sql, connect, tag):
    many_notes(sql, connect("postgres", "served"), tag, 3_000)
    yield tag
    sql.call("mem_erase_container", tag)


def test_a_replay_draws_what_was_true_in_a_large_container(page, expect, api, crowded):
    visit(page, api, crowded)
    expect(page.locator("#drawn")).to_have_text("Drawing 800 of 3,000")
    press(page, "Replay")
    is_early = "parseInt(document.querySelector('#drawn').textContent.slice(8)) < 800"
    page.wait_for_function(f"() => {is_early} && ({PAINTED})()")
    expect(page.locator("#play")).to_have_text("Pause")


def test_ones_place_is_kept_through_a_change_an_undo_and_the_back_button(page, expect, api, crowded):
    visit(page, api, crowded)
    press(page, "2,900 more")
    row = rows(page).nth(130)
    row.click()
    page.get_by_role("button", name="Forget this memory").press("Enter")
    expect(row).to_contain_text("Forgotten")
    expect(row).to_be_in_viewport()
    undo = page.get_by_role("button", name="Undo")
    expect(undo).to_be_enabled()
    expect(undo).to_be_focused()
    page.keyboard.press("Enter")
    expect(row).to_contain_text("Latest")
    expect(page.locator("#detail")).to_be_focused()

    open_tab(page, "Activity")
    page.reload()
    expect(page.locator("#panel")).to_contain_text("A caller restored")
    page.go_back()
    expect(page.locator("#detail h2")).to_have_text("Note 130")
    expect(rows(page).first).to_contain_text("Note 0")
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()


def test_on_a_phone_a_tapped_node_opens_in_view(new_page, expect, api, sql, tag):
    sql.add(tag, "the door is red")
    page = new_page(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    visit(page, api, tag)
    page.wait_for_function(PAINTED)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    # The only node comes to rest in the middle.
    eventually(
        lambda: page.locator("#graph").tap() or page.wait_for_timeout(500) or page.locator("#detail").is_visible()
    )
    expect(page.locator("#detail h2")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Forget this memory")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
