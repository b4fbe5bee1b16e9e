"""The console, in headless Chromium."""

import os
import shutil

import pytest

from .scenes import infer

BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> is a tag that I like'

PAINTED = """() => {
    const canvas = document.querySelector('#graph canvas');
    return canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some((byte) => byte > 0);
}"""


@pytest.fixture(scope="module")
def browser(libraries):
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        assert not os.environ.get("CI"), "CI needs Chromium on PATH"
        pytest.skip("the console's tests need Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def expect(libraries):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect


@pytest.fixture
def page(browser, base_url):
    """Fails the test on a script error, a failure of the server, or a request to anywhere else."""
    page, problems = browser.new_page(viewport={"width": 1400, "height": 850}, locale="en-GB"), []
    page.set_default_timeout(60_000)
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url.startswith(base_url) or problems.append(request.url))
    page.on("response", lambda response: response.status < 500 or problems.append(response.url))
    yield page
    page.close()
    assert problems == []


def visit(page, api, container):
    page.goto(f"{api.url}/console/#key={api.key}&container={container}")


def test_signing_in_searching_and_replaying_by_keyboard(page, expect, api, sql, tag):
    sql.ingest(tag, "Hello there. I live in Leeds.", said_at="2020-01-10")
    sql.ingest(tag, "Big news! I moved to Ghent last week.", said_at="2022-09-14")
    sql.add(tag, "My name is Nadia", is_static=True)
    sql.add(f"{tag}_newer", "I love ramen")
    rows, detail, keys = page.locator("#panel [data-id]"), page.locator("#detail"), page.keyboard

    page.goto(api.url)
    page.get_by_label("API key").fill("sm_wrong")
    keys.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("API key").fill(api.key)
    keys.press("Enter")
    expect(rows).to_contain_text(["ramen"])
    page.locator("#pick").press("Enter")
    keys.type(tag)
    expect(page.locator("#picker button")).to_have_count(2)
    for key in ["ArrowDown", "ArrowDown", "Enter"]:
        keys.press(key)
    expect(rows.filter(has_text="Nadia").locator(".badge")).to_have_text(["Latest", "Static"])
    expect(rows.filter(has_text="Leeds")).to_contain_text("Superseded")
    page.wait_for_function(PAINTED)

    page.locator("#time").press("Home")
    expect(page.locator("#moment")).to_contain_text("2020")
    expect(rows.filter(has_text="Leeds")).to_contain_text("Latest")
    expect(rows.filter(has_text="Ghent")).to_have_count(0)
    keys.press("End")

    keys.press("/")
    keys.type("Where do I live?\n")
    expect(rows.first.locator(".score")).to_be_visible()
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(detail.locator("h2")).to_contain_text("Ghent")
    expect(detail.locator(".signals")).to_contain_text("vector")
    expect(detail.locator(".history li")).to_contain_text(["Ghent", "Leeds"])
    expect(detail.locator("mark")).to_contain_text("moved to Ghent")
    keys.press("Escape")
    expect(detail).to_be_hidden()
    expect(rows.first).to_be_focused()


def test_forgetting_has_a_preview_and_an_undo(page, expect, api, sql, tag):
    for content in ["Project Titan ships in May", "I love ramen"]:
        sql.add(tag, content)
    visit(page, api, tag)
    titan = page.locator("#panel [data-id]").filter(has_text="Titan")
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
    expect(page.locator("#panel [data-id]").filter(has_text=guess.content)).to_contain_text("Inference")
    page.get_by_role("tab", name="Review").click()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#panel")).to_contain_text("Nothing to review")
    assert sql.call("mem_inferred", tag) == []
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#panel .card")).to_contain_text(guess.content)
    page.get_by_role("tab", name="Activity").click()
    expect(page.locator("#panel li").first).to_contain_text("queued")


def test_stored_text_stays_text_and_a_read_key_sees_no_buttons(page, expect, new_key, sql, tag):
    sql.add(tag, MARKUP, source=MARKUP, metadata={"note": MARKUP})
    visit(page, new_key("--access", "read"), tag)
    page.locator("#panel [data-id]").click()
    expect(page.locator("#detail h2")).to_have_text(MARKUP)
    expect(page.locator("main img, main b")).to_have_count(0)
    expect(page.get_by_role("button", name="Forget")).to_have_count(0)


def test_ten_thousand_memories_are_paged_and_drawn_in_part(page, expect, api, sql, connect, tag):
    # Copies of one stored row, because embedding this many would take most of a minute.
    sql.add(tag, "Note 0")
    connect("postgres", "served").run(
        """INSERT INTO memory_store.memories
           SELECT copy.* FROM memory_store.memories m, generate_series(1, 9999) n, md5(n::text) AS hash,
               jsonb_populate_record(m, jsonb_build_object(
                   'id', hash, 'root_id', hash, 'ord', n, 'content', 'Note ' || n,
                   'said_at', m.said_at - n * interval '1 hour', 'valid_from', m.said_at - n * interval '1 hour')) copy
           WHERE m.container = %s""",
        tag,
    )
    visit(page, api, tag)
    rows = page.locator("#panel [data-id]")
    expect(page.locator("#counts")).to_contain_text("10,000 current")
    expect(page.locator("#drawn")).to_have_text("Drawing 800 of 10,000")
    page.get_by_role("button", name="9,900 more").press("Enter")
    expect(rows).to_have_count(200)
    page.locator("#time").press("Home")
    expect(rows).to_contain_text(["Note 9999"])
    rows.first.press("Enter")
    expect(page.locator("#detail h2")).to_have_text("Note 9999")
    sql.call("mem_erase_container", tag)
