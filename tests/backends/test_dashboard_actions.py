"""What the page sends, and what it does to a live run, in a real browser."""

import re
import signal

import pytest
from playwright.sync_api import expect

from tests.backends.browsers import button, link, visiting
from tests.dashboard.dashboard_client import go_on, serving
from tests.programs import LAUNCHER

pytestmark = pytest.mark.backend

EXACT = '{"id":1234567890123456789,"price":10.0,"2024":1,"1999":2}'
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def test_a_fork_sends_what_was_recorded_once_and_is_compared_with_its_original(browser, project, model):
    source = f"""
        import json, agentlog, anthropic
        order = agentlog.tool("fetch")(lambda: json.loads({EXACT!r}))()
        image = dict(type="image", source=dict(type="base64", media_type="image/png", data={PIXEL!r}))
        messages = [
            dict(role="user", content=[dict(type="text", text="one\\r\\ntwo\\nthree"), image]),
            dict(role="assistant", content=[dict(type="tool_use", id="t1", name="refund", input=order)]),
            dict(role="user", content=[dict(type="tool_result", tool_use_id="t1", content="done")]),
        ]
        anthropic.Anthropic().messages.create(model="claude-sonnet-4-5", max_tokens=9, messages=messages)
    """
    model.default = lambda request: "good" if b"please" in request.body else "bad"
    project.launch("import agentlog; agentlog.log('unrelated')")
    project.launch(source, **model.environment)
    with serving(project, model, ANTHROPIC_API_KEY="k") as dashboard, visiting(browser, dashboard) as page:
        page.goto(dashboard.link)
        detail, original = page.locator(".detail"), page.locator("#runs a", has_text="2 steps")
        expect(detail).to_contain_text(EXACT)
        expect(page.locator(".run-view > header .facts")).to_contain_text(re.compile(r"tokens · \$0\.0"))
        page.keyboard.press("j")
        expect(detail.locator(".message").nth(1)).to_contain_text(EXACT)
        expect(detail.locator("img")).to_have_js_property("naturalWidth", 1)

        button(page, "Edit and fork").dblclick()
        first, arguments = (page.get_by_label(f"Message {number}", exact=True) for number in (1, 2))
        expect(page.locator("dialog img")).to_have_js_property("naturalWidth", 1)
        assert re.sub(r"\s", "", arguments.input_value()) == EXACT
        first.press("Control+End")
        page.keyboard.type(" please")
        arguments.fill(arguments.input_value().replace('"1999": 2', '"1999": 3'))
        button(page, "Edit as JSON").click()
        page.get_by_label("Expected output").fill("good")
        page.get_by_label("Samples").fill("2")
        page.get_by_label("Note").fill("Be polite")
        page.keyboard.press("Enter")
        expect(button(page, "Fork")).to_be_enabled()
        expect(page.locator("dialog .status")).to_be_empty()
        button(page, "Fork").dblclick()
        expect(page.locator(".verdict")).to_contain_text(re.compile("A passes 0 of 2.*B passes 2 of 2"))
        verdict, comparison = page.locator(".verdict b").first.inner_text(), page.url
        edited = [request for request in model.requests if b"please" in request.body]
        assert (len(model.requests), len(edited)) == (5, 2)
        assert edited[0].json["messages"][0]["content"][0]["text"] == "one\r\ntwo\nthree please"
        assert edited[0].json["messages"][0]["content"][1]["source"]["data"] == PIXEL
        assert EXACT.replace(":2}", ":3}").encode() in edited[0].body.replace(b" ", b"")

        original.click()
        button(page, "Edit and fork").click()
        expect(page.get_by_label("Messages as JSON")).to_have_value(re.compile("three please"))
        button(page, "Cancel").click()
        button(page, "Compare").click()
        expect(page).to_have_url(comparison)
        expect(page.locator(".verdict")).to_contain_text(verdict)

        page.locator("#runs a", has_text="Be polite").click()
        expect(page.locator(".step .within", has_text="edited")).to_have_count(2)
        expect(page.locator(".step .within", has_text="original")).to_have_count(2)

        original.click()
        expect(page.locator("h1")).to_contain_text("app.py")
        link(page, "Lineage").click()
        expect(page.locator(".lineage .pill")).to_have_text(verdict.lower())
        page.get_by_label("Note", exact=True).fill("twice?")
        button(page, "Add note").dblclick()
        expect(page.locator("blockquote")).to_have_text(["twice?", "Be polite"])
        button(page, "Remove note").first.click()
        expect(page.locator("blockquote")).to_have_text(["Be polite"])
        run = original.get_attribute("title")
        elsewhere = [{"role": "user", "content": "hi"}]
        dashboard.post(f"/runs/{run}/fork", span_id=2, edited_messages=elsewhere, notes="Elsewhere")
        expect(page.locator("blockquote")).to_have_text(["Elsewhere", "Be polite"])

        page.set_viewport_size({"width": 375, "height": 700})
        link(page, "Timeline").click()
        page.locator(".step").first.click()
        expect(detail.locator("h2")).to_contain_text("fetch")
        detail.locator("a.value").first.click()
        expect(page.locator(".trail .evidence").first).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        page.locator(".step").last.click()
        button(page, "Edit and fork").click()
        assert page.get_by_label("Expected output").bounding_box()["width"] > 180


def test_a_live_run_keeps_its_filter_is_followed_and_takes_one_action_for_a_press(browser, project, model):
    source = """
        import sys, threading, agentlog, openai
        client = openai.OpenAI()

        def ask():
            client.chat.completions.create(model="m", messages=[dict(role="user", content="hi")])

        @agentlog.tool
        def slow():
            print("ready", flush=True)
            for batch in range(4):
                sys.stdin.readline()
                for number in range(130):
                    agentlog.log(f"row {batch} {number}")

        slow()
        sys.stdin.readline()
        for _ in range(3):
            threading.Thread(target=ask).start()
        sys.stdin.readline()
    """
    project.write("live.py", source)
    with (
        serving(project, model) as dashboard,
        visiting(browser, dashboard) as page,
        project.start(LAUNCHER, "python", "live.py", **model.environment) as agent,
    ):
        assert agent.stdout.readline() == "ready\n"
        page.goto(dashboard.link)
        rows, terms, banner = (
            page.get_by_role("treeitem"),
            page.get_by_label("Filter steps"),
            page.locator(".banner"),
        )
        elapsed = rows.first.locator(".time")
        expect(elapsed).to_contain_text(re.compile(r"running \d"))
        expect(elapsed).not_to_have_text(elapsed.inner_text())
        assert rows.first.locator(".bar i").bounding_box()["width"] > 50

        terms.fill('"row 0 129"')
        expect(rows).to_have_count(0)
        go_on(agent)
        expect(rows).to_have_count(1)
        expect(terms).to_have_value('"row 0 129"')
        terms.fill("")
        expect(page.locator(".toolbar")).to_contain_text("131 steps")
        page.locator(".steps").press("End")
        for batch in range(1, 4):
            expect(rows.filter(has_text=f"row {batch - 1} 129")).to_be_in_viewport()
            go_on(agent)
        expect(rows.filter(has_text="row 3 129")).to_be_in_viewport()

        place = button(page, "Pause").bounding_box()
        page.mouse.click(place["x"] + place["width"] - 9, place["y"] + 9)
        expect(button(page, "Resume")).to_be_visible()
        page.mouse.down(click_count=2)  # The second half of a double-click, with Resume now under it.
        page.mouse.up(click_count=2)
        go_on(agent)
        expect(banner).to_contain_text(re.compile(r"step \d+ \(goes next\), step \d+, step \d+"))
        goes_next = re.search(r"step \d+", banner.inner_text())[0]
        expect(page.locator(".detail header")).to_contain_text(goes_next)
        expect(page.locator("[aria-selected=true]")).to_contain_text("held, next")

        for _ in range(12):
            page.keyboard.down("s")
        page.keyboard.up("s")
        expect(banner.get_by_role("link")).to_have_count(2)
        expect(banner).not_to_contain_text(goes_next)
        for _ in range(4):
            button(page, "Step").click()
        expect(banner).to_contain_text("It will send 2 more model calls")
        go_on(agent)
        assert (agent.wait(60), len(model.requests)) == (0, 3)


def test_a_hung_step_shows_its_output_so_far_and_its_timeout_says_where_it_was(browser, project, model):
    source = """
        import sys, agentlog

        @agentlog.tool
        def migrate():
            print("table 1 of 3", flush=True)
            sys.stdin.readline()
            print("waiting for a lock", flush=True)
            sys.stdin.readline()

        migrate()
    """
    project.write("hang.py", source)
    # The supervisor stands still until the test has seen enough, so that the timeout cannot come early.
    command = "agentlog", "run", "--timeout", "2", "--", "sh", "-c", "kill -STOP $PPID; exec python hang.py"
    with (
        serving(project, model) as dashboard,
        visiting(browser, dashboard) as page,
        project.start(*command) as supervisor,
    ):
        assert supervisor.stdout.readline() == "table 1 of 3\n"
        page.goto(dashboard.link)
        output = page.locator(".detail section", has_text="Standard output so far").locator("pre")
        expect(output).to_have_text("table 1 of 3")
        go_on(supervisor)
        expect(output).to_have_text("table 1 of 3 waiting for a lock")
        expect(page.get_by_role("treeitem")).to_contain_text(re.compile(r"waiting for a lock.*running \d"))

        supervisor.send_signal(signal.SIGCONT)
        assert supervisor.wait(60) == 124
        expect(page.locator(".banners")).to_contain_text(
            re.compile(r"timeout of 2 s.*hang\.py:8 migrate", re.S)
        )
        expect(page.locator(".detail h2")).to_contain_text("incomplete")
        expect(output).to_contain_text("waiting for a lock")
