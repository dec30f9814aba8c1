"""What the page says of forks that go badly, in a real browser."""

import contextlib
import json
import re

import pytest
from playwright.sync_api import expect

from tests.backends.browsers import button, link, visiting
from tests.dashboard.dashboard_client import go_on, serving, waiting_agent
from tests.model_server import Fail, Say, Verbatim

pytestmark = pytest.mark.backend

PROGRAM = """
    import anthropic
    send = anthropic.Anthropic().messages.create
    for text in ("Settle order 7.", "Sum up the day."):
        messages = [dict(role="user", content=text)]
        send(model="claude-x", max_tokens=9, system="Be brief.", messages=messages)
"""
KINDLY = [{"role": "user", "content": "Settle order 7, kindly."}]


def test_a_verdict_stands_beside_what_limits_it(browser, project, model):
    model.script("No.", "One refund today.")
    project.launch(PROGRAM, **model.environment)
    run = project.recording.session.info.id
    with serving(project, model, ANTHROPIC_API_KEY="k") as dashboard, visiting(browser, dashboard) as page:
        verdict, causes = page.locator(".verdict"), page.locator(".causes")

        def visit(place):
            page.evaluate("place => location.assign(place)", place)

        def compared(*turns, of=run, **more):
            model.script(*turns)
            body = {"span_id": 1, "edited_messages": KINDLY, "expected_output": "refund", **more}
            fork = dashboard.post(f"/runs/{of}/fork", **body)["new_run_id"]
            visit(f"#/compare?a={run}&b={fork}")
            return fork

        page.goto(dashboard.link)
        page.locator(".step").first.click()
        button(page, "Edit and fork").click()
        button(page, "Add a message").click()
        page.keyboard.type("Be kind.")
        page.get_by_label("Role of message 2").select_option("system")
        page.get_by_label("Expected output").fill("refund")
        model.script(Fail(401, "key 4417 expired"))
        button(page, "Fork").click()
        expect(causes).to_have_text("B: the call failed: HTTP 401: key 4417 expired")
        expect(causes).to_be_in_viewport()
        expect(page.locator(".metric").first).to_be_visible()
        expect(page.locator(".delta")).to_have_count(0)
        sent = model.requests[-1].json
        assert (sent["system"], len(sent["messages"])) == ("Be brief.\n\nBe kind.", 1)

        refused = compared(Say(refusal="No refund from me."))
        expect(causes).to_have_text("B: the call was refused by the model")
        expect(verdict).to_contain_text("Neither passes")

        sampled = compared("A refund.", "The refund.", *[Fail(429, "slow down")] * 8, samples=5)
        expect(verdict).to_contain_text("No verdictA passes 1 of 1 (5% to 100%), 4 with no reply")
        expect(causes).to_contain_text("B, 4 of 5: the call failed: HTTP 429: slow down")
        expect(page.locator(".replies")).to_have_text(
            ["1 of 1 · passesA refund.", "1 of 1 · passesThe refund."]
        )
        visit(f"#/run?id={sampled}")
        page.get_by_text("Replies, counted").click()
        expect(page.locator(".replies").last).to_contain_text("The refund.")
        button(page, "Edit and fork").click()
        expect(page.get_by_label("Message 1", exact=True)).to_have_value(KINDLY[0]["content"])
        button(page, "Cancel").click()

        second = compared("The refund is made.", of=refused)
        expect(verdict).to_contain_text("Improved")
        expect(page.locator(".metric", has_text="Tokens")).to_contain_text("17 → 17")
        page.get_by_label("Expected output").fill("no.")
        button(page, "Check").click()
        expect(verdict).to_contain_text("Regressed")
        assert 'Expected "no.": regressed' in project.agentlog("diff", run, second).stdout
        button(page, "Swap sides").click()
        expect(page.locator(".banner")).to_contain_text(["B is the original and A its fork"])

        visit(f"#/run?id={run}")
        link(page, "Lineage").click()
        verdicts = ["no verdict · call failed", "neither passes · reply refused", "no verdict · call failed"]
        expect(page.locator(".lineage .pill")).to_have_text(verdicts)


def test_a_reply_that_cannot_pass_is_marked_and_no_edit_or_fork_is_left_hanging(browser, project, model):
    source = """
        import openai
        for text in ("Settle order 7.", "Who am I?"):
            openai.OpenAI().chat.completions.create(model="m", messages=[dict(role="user", content=text)])
    """
    no_key = Fail(401, "key 4417 expired 3 days ago")
    model.script("No.", no_key)
    project.launch(source, exits=1, **model.environment)
    run = project.recording.session.info.id
    server = contextlib.ExitStack()
    dashboard = server.enter_context(serving(project, model, OPENAI_API_KEY="k"))
    with server, visiting(browser, dashboard) as page:
        verdict, causes = page.locator(".verdict"), page.locator(".causes")

        def forked(*turns, **more):
            model.script(*turns)
            body = {"span_id": 1, "edited_messages": KINDLY, "expected_output": "refund", **more}
            return dashboard.post(f"/runs/{run}/fork", **body)["new_run_id"]

        def compare(a, b):
            page.evaluate("place => location.assign(place)", f"#/compare?a={a}&b={b}")

        page.goto(dashboard.link)
        page.locator(".step:has([data-tag=llm])").last.click()
        button(page, "Edit and fork").click()
        edit = page.get_by_label("Message 1", exact=True)
        edit.fill("Who am I, again?")
        page.get_by_label("Expected output").fill("x" * 20_000)
        button(page, "Fork").click()
        expect(page.locator("dialog .problem")).to_contain_text("limit")
        page.get_by_label("Expected output").fill("Ada")
        model.script(no_key)
        button(page, "Fork").click()
        expect(causes.locator("p")).to_have_text(
            [re.compile(f"^{side}: the call failed: .*401.*key 4417 expired 3 days ago") for side in "AB"]
        )
        expect(verdict).to_contain_text("No verdict")
        page.go_back()
        button(page, "Edit and fork").click()
        expect(edit).to_have_value("Who am I, again?")
        expect(page.get_by_label("Expected output")).to_have_value("Ada")
        page.keyboard.press("Escape")

        choice = {"message": {"role": "assistant", "content": "A refund"}, "finish_reason": "content_filter"}
        for reply, mark in (
            (Verbatim(json.dumps({"choices": [choice]})), "content filter"),
            (Say("The refund is", cut=True), "cut off"),
        ):
            compare(run, forked(reply))
            expect(causes).to_contain_text(mark)
            expect(verdict).to_contain_text("Neither passes")

        # Each fork sends the original first. The second one's last sample is its only bad one.
        good = ["No.", "Refund 5512 is made; a refund."]
        compare(forked(*good * 8, samples=8), forked(*good * 9, "No.", "No.", samples=10))
        expect(verdict).to_contain_text(re.compile("A passes 8 of 8.*B passes 9 of 10"))
        expect(verdict).not_to_contain_text("Regressed")
        page.locator(".replies").last.get_by_role("link", name="5512").click()
        expect(page.locator(".trail")).to_contain_text(re.compile(r"Step 2 \(m\).*5512"))

        model.script(Say("late", delay=600))
        button(page, "Edit and fork").click()
        sent = len(model.requests)
        button(page, "Fork").click()
        dashboard.until("/runs", lambda _: len(model.requests) > sent)
        server.close()  # It presses Ctrl-C, and checks that the server exits.
        expect(page.locator("#offline")).to_be_visible()
    assert [step.status for step in project.steps] == ["cancelled"]


def test_a_hung_fork_shows_its_progress_and_is_cancelled(browser, project, model):
    with serving(project, model) as dashboard, visiting(browser, dashboard) as page:
        with waiting_agent(project, model) as agent:
            home = f"/runs/{dashboard.get('/runs')[0]['id']}"
            dashboard.post(f"{home}/pause")
            go_on(agent)
            dashboard.until(home, lambda run: run["held"])
            page.goto(dashboard.link)

            def fork_until_it_hangs():
                model.script("a", "b", Say("late", delay=600))
                button(page, "Edit and fork").click()
                page.get_by_label("Samples").fill("10")
                button(page, "Fork").click()
                expect(page.locator("dialog .status")).to_contain_text(
                    re.compile(r"call 3 of 20, [1-9]\d* s")
                )

            fork_until_it_hangs()
            button(page, "Cancel").click()
            dashboard.until(home, lambda run: not run["waits_for"])
            assert len(model.requests) == 4

            fork_until_it_hangs()
            page.keyboard.press("Escape")
            button(page, "Resume").click()
            expect(page.locator(".run-view > header .pill")).to_have_text("waiting")
            page.locator(".banner", has_text="goes on only when").get_by_role("link").click()
            button(page, "Cancel fork").click()
            assert agent.wait(60) == 1
        expect(page.locator(".banners")).to_contain_text("the fork was cancelled")
        assert len(model.requests) == 8
