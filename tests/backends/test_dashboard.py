"""The page, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.backends.browsers import button, visiting
from tests.dashboard.dashboard_client import go_on, serving, waiting_agent

pytestmark = pytest.mark.backend

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def test_a_run_is_paused_edited_forked_and_resumed_to_a_verdict(browser, project, model):
    with serving(project, model) as dashboard, visiting(browser, dashboard) as page:
        page.goto(dashboard.link)
        expect(page.locator("main")).to_contain_text("No runs yet")
        assert dashboard.token not in page.url
        detail, heading = page.locator(".detail"), page.locator("h1")

        with waiting_agent(project, model) as agent:
            button(page, "Pause").click()
            expect(heading).to_contain_text("paused")
            go_on(agent)
            expect(detail.locator("h2")).to_contain_text("held")
            expect(detail.locator(".message")).to_have_count(4)
            expect(detail.locator("[data-change=added]")).to_contain_text(["lookup_order", "84.5"])
            assert len(model.requests) == 1

            button(page, "Edit and fork").click()
            page.get_by_label("Message 1", exact=True).fill("Settle refunds. Give the amount as a number.")
            page.get_by_label("Note").fill("Ask for a number")
            page.get_by_label("Expected output").fill('"refund": 84.5')
            button(page, "Fork").click()
            expect(page.locator(".verdict")).to_contain_text("A has no reply, and B passes")

            button(page, "Resume").click()
            assert agent.wait(60) == 1
        expect(page.locator(".verdict")).to_contain_text("Improved")
        expect(page.locator("del").last).to_contain_text("EUR")
        _, forked, original = (request.json["messages"] for request in model.requests)
        assert (forked[1:], original[0]["content"]) == (
            original[1:],
            "You settle refund requests. Answer as JSON.",
        )

        page.locator("#runs a", has_text="Ask for a number").click()
        page.get_by_role("link", name="Lineage").click()
        expect(page.locator(".lineage li")).to_contain_text(["the original", "Ask for a number"])

        page.locator("#runs a", has_text="failed").click()
        page.locator(".banner a", has_text="TypeError").first.click()
        expect(detail.locator(".source").first).to_have_text("return round(amount * 100)")
        detail.locator("tr", has_text="84.50 EUR").locator(".origin").first.click()
        expect(detail.locator("h2")).to_contain_text("gpt-4o-mini")
        button(page, "Copy context").click()
        expect(page.locator("#toast")).to_contain_text("Copied")
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied == project.agentlog("context", "latest~1", **model.environment).stdout

        page.get_by_role("link", name="Flow").click()
        expect(page.locator(".agent .name")).to_have_text(["support", "billing"])
        page.locator(".agent[data-status=error]").click()
        expect(detail.locator("h2")).to_contain_text("billing")


def test_markup_in_a_prompt_a_tool_name_and_a_note_stays_text(browser, project, model):
    model.default = MARKUP
    source = f"""
        import agentlog, openai
        text = {MARKUP!r}

        @agentlog.trace(text)
        def agent():
            openai.OpenAI().chat.completions.create(model="m", messages=[dict(role="user", content=text)])
            agentlog.tool(text)(lambda given: given)(text)
            raise ValueError(text)

        agent()
    """
    project.launch(source, exits=1, **model.environment)
    with (
        serving(project, model, OPENAI_API_KEY="test-key") as dashboard,
        visiting(browser, dashboard) as page,
    ):

        def shows_it(selector):
            expect(page.locator(selector).first).to_contain_text(MARKUP)
            assert page.locator("main img, main script, #runs img, dialog img").count() == 0

        page.goto(dashboard.link)
        shows_it(".banner")
        shows_it(".thrown")
        shows_it(".step:has([data-tag=tool]) .name")
        page.get_by_role("link", name="Flow").click()
        shows_it(".agent title")
        page.get_by_role("link", name="Lineage").click()
        page.get_by_label("Note").fill(MARKUP)
        button(page, "Add note").click()
        shows_it("blockquote")

        page.get_by_label("Search all runs").fill("tag=llm onerror")
        page.keyboard.press("Enter")
        shows_it(".hit")
        page.locator(".hit").click()
        shows_it(".message")
        button(page, "Edit and fork").click()
        expect(page.get_by_label("Message 1", exact=True)).to_have_value(MARKUP)
        button(page, "Edit as JSON").click()
        page.get_by_label("Messages as JSON").fill("[{")
        button(page, "Fork").click()
        expect(page.locator("dialog .problem")).to_contain_text("not JSON")
        page.get_by_label("Messages as JSON").fill(json.dumps([{"role": "user", "content": MARKUP * 2}]))
        page.get_by_label("Note").fill(MARKUP)
        button(page, "Fork").click()
        shows_it(".compare .text")
        shows_it("#runs a")


def test_ten_thousand_steps_are_walked_by_keyboard_and_only_those_in_sight_are_drawn(browser, project, model):
    source = """
        import agentlog

        @agentlog.trace
        def batch():
            for number in range(10_000):
                agentlog.log(f"row {number}")

        batch()
    """
    project.launch(source, **model.environment)
    with serving(project, model) as dashboard, visiting(browser, dashboard) as page:
        page.goto(dashboard.link.partition("#")[0])
        page.get_by_label("Token").fill(dashboard.token)
        page.keyboard.press("Enter")
        title, rows = page.locator(".detail h2"), page.get_by_role("treeitem")
        expect(title).to_contain_text("batch")

        for key, name in (("j", "row 0"), ("End", "row 9999"), ("k", "row 9998")):
            page.keyboard.press(key)
            expect(title).to_contain_text(name)
        assert rows.count() < 60
        page.reload()
        expect(page.locator("[aria-selected=true]")).to_contain_text("row 9998")
        expect(page.locator("[aria-selected=true]")).to_be_in_viewport()

        page.locator(".steps").press("ArrowLeft")
        expect(title).to_contain_text("batch")
        page.keyboard.press("ArrowLeft")
        expect(rows).to_have_count(1)
        page.keyboard.press("f")
        page.keyboard.type('"row 777"')
        expect(rows).to_have_count(11)

        page.keyboard.press("Escape")
        expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
        page.keyboard.press("t")
        expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 28)")


CRASH = """
import agentlog
agentlog.tool(abs)(-1)
order = agentlog.tool(lambda: {"total": "84.50 EUR"})()
print(float(order["total"]))
"""
# The first list of steps waits for `release`, and then arrives within the task that calls it.
HOLD_THE_STEPS = """
const send = window.fetch;
window.fetch = async (address, options) => {
  const reply = await send(address, options);
  if (window.release || !String(address).includes("/timeline")) return reply;
  const text = await reply.text();
  await new Promise((resolve) => (window.release = resolve));
  return Object.assign(reply, { text: async () => text });
};
"""


def test_a_link_that_is_followed_as_the_steps_arrive_is_not_overruled(browser, project, model):
    project.launch(CRASH, exits=1)
    with serving(project, model) as dashboard, visiting(browser, dashboard) as page:
        page.goto(dashboard.link)
        page.get_by_role("treeitem").first.click()
        expect(page.locator("[aria-selected=true]")).to_contain_text("abs")
        page.add_init_script(HOLD_THE_STEPS)
        page.reload()
        crash = page.locator(".banner a", has_text="ValueError").first
        expect(crash).to_be_visible()
        while not page.evaluate("Boolean(window.release)"):
            page.wait_for_timeout(20)
        crash.evaluate("link => { link.click(); window.release(); }")
        expect(page.locator("[aria-selected=true]")).to_contain_text("ValueError", timeout=10_000)
