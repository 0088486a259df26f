"""The page in headless Chromium, on the real server. The tiny model is cut, and the law quoted."""

import httpx
import pytest

expect = pytest.importorskip("playwright.sync_api").expect

LOST_PROPERTY = "How long is lost property kept under section 3 of the Ferry Act?"
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def give_key(page, key):
    page.get_by_label("API key or admin key").fill(key)
    page.keyboard.press("Enter")


@pytest.fixture
def opened(page, server):
    give_key(page, server.key)
    expect(page.locator("#model")).to_have_text("tiny")
    return page


def ask(page, question):
    before = page.locator(".reply").count()
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")
    return finished(page, before)


def finished(page, number):
    reply = page.locator(".reply:not([aria-busy])").nth(number)
    reply.wait_for()
    return reply


def change_requests(page, **options):
    def changed(route):
        body = route.request.post_data_json
        route.continue_(post_data={**body, "max_tokens": 60, "legalrag": body["legalrag"] | options})

    page.route("**/v1/chat/completions", changed)


def test_the_page_needs_no_key_and_forbids_all_but_its_own_files(server):
    reply = httpx.get(server.url)
    policy = reply.headers["Content-Security-Policy"]
    assert reply.status_code == 200
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert httpx.get(f"{server.url}/page/__init__.py").status_code in (401, 404)


def test_a_wrong_key_is_asked_for_again_and_none_is_stored(page, server):
    give_key(page, "wrong")
    expect(page.get_by_role("dialog")).to_contain_text("did not accept")
    give_key(page, server.key)
    expect(page.locator("#model")).to_have_text("tiny")
    assert page.evaluate("[localStorage.length, sessionStorage.length, document.cookie]") == [0, 0, ""]


def test_picking_a_statute_and_reading_the_evidence_by_keyboard_alone(opened):
    expect(opened.get_by_label("Question")).to_be_focused()
    opened.keyboard.type("How long do I have to claim a refund under section 4?\n")
    expect(finished(opened, 0).get_by_role("button").first).to_be_focused()
    opened.keyboard.press("Tab")
    opened.keyboard.press("Enter")
    expect(opened.locator(".question").last).to_have_text("Ferry Act 2023 (fictional)")
    sentence = finished(opened, 1).locator(".sentence").last
    expect(opened.locator(".choices button").first).to_be_disabled()
    for _ in range(2):
        opened.keyboard.press("Shift+Tab")
    expect(sentence).to_be_focused()
    opened.keyboard.press("Space")
    expect(opened.locator("#evidence h3")).to_have_text("Ferry Act 2023 (fictional), s. 4")
    expect(opened.locator("#evidence mark")).to_have_text(sentence.text_content())
    expect(opened.locator(".statute")).to_contain_text("fog or ice")


def test_the_date_is_the_laws(opened):
    opened.get_by_label("Law as of").fill("2020-01-01")
    reply = ask(opened, LOST_PROPERTY)
    expect(reply).to_contain_text("2020")
    expect(reply.locator(".sentence")).to_have_count(0)


def test_text_stays_text_and_offsets_count_code_points(opened):
    passage = f"A claim 𝔣𝔬𝔯 a refund {MARKUP} must be made within 14 days."
    text = f"🚢🚢🚢 Children 👨‍👩‍👧 travel free.\n\n{passage}\n\nBicycles 🚲 are carried."
    opened.get_by_text("Answer from your own text").click()
    opened.get_by_label("Your own text").fill(text)
    question = f"When must a claim for a refund be made under section 4? {MARKUP}"
    ask(opened, question).locator(".sentence").last.click()
    assert opened.locator("#evidence mark").all_text_contents() == [passage]
    assert opened.locator(".statute").text_content() == text
    assert opened.locator(".question").text_content() == question
    expect(opened.locator(".choices, main img, main b, aside img, aside b")).to_have_count(0)


def test_overlapping_passages_and_a_link_that_is_no_address(opened):
    marks = opened.evaluate("""async () => {
        const { showEvidence } = await import("./page/evidence.js");
        const evidence = [[4, 7], [1, 5], [2, 3]].map(([start, end]) => ({ source: "s", start, end }));
        const source = { id: "s", text: "🚢abcdefg", url: "javascript:1" };
        showEvidence({ verdict: "ENTAILMENT", evidence }, [source]);
        return [...document.querySelectorAll("mark")].map((mark) => mark.textContent);
    }""")
    assert "".join(marks) == "abcdef"
    expect(opened.locator("#evidence a")).to_have_count(0)


def test_unverified_sentences_are_shown_as_such(opened):
    change_requests(opened, verify=False)
    reply = ask(opened, LOST_PROPERTY)
    expect(reply.locator("footer")).to_contain_text("unverified")
    assert reply.locator(".sentence").count() == reply.locator(".sentence.unverified").count() > 0


def test_sentences_show_as_they_arrive_and_a_stopped_answer_says_so(opened):
    endless = {"max_tokens": 3000, "ignore_eos": True, "legalrag": {"verify": False}}
    opened.route(
        "**/v1/chat/completions",
        lambda route: route.continue_(post_data=route.request.post_data_json | endless),
    )
    # Stopping from inside the page leaves no time for the answer to end first.
    opened.evaluate("""() => new MutationObserver(() => {
        if (document.querySelector(".reply[aria-busy] .piece")) document.getElementById("stop").click();
    }).observe(document.body, { childList: true, subtree: true })""")
    reply = ask(opened, LOST_PROPERTY)
    expect(reply.get_by_role("alert")).to_contain_text("incomplete")
    assert reply.locator(".piece").count() > 0


def test_a_refused_request_shows_why_and_keeps_the_question(opened):
    question = f"{LOST_PROPERTY} {'word ' * 1000}".strip()
    expect(ask(opened, question).get_by_role("alert")).to_contain_text("context")
    expect(opened.get_by_label("Question")).to_have_value(question)


def test_only_the_operator_sees_what_was_cut(opened, server):
    reply = ask(opened, LOST_PROPERTY)
    opened.get_by_label("Operator’s view").check()
    expect(opened.locator("#tree").get_by_role("alert")).to_contain_text("could not be read")
    expect(opened.locator(".attempt")).to_have_count(0)

    opened.get_by_role("button", name="Key").click()
    give_key(opened, server.admin_key)
    cut = opened.locator(".branches .words")
    expect(cut.first).to_be_visible()  # from the audit record
    recorded, answer_id = cut.all_text_contents(), opened.locator("#tree code").text_content()
    assert not any(text in reply.text_content() for text in recorded)

    ask(opened, "Who travels free under section 2 of the Ferry Act?")  # now with its own trace
    expect(opened.locator("#tree code")).not_to_have_text(answer_id)
    cut.first.click()
    expect(opened.locator("#evidence .badge")).to_contain_text("Rejected")

    opened.get_by_label("Answer id").fill(answer_id)
    opened.keyboard.press("Enter")
    expect(cut).to_have_text(recorded)
