"""What the page shows of runs that have ended, and the state that it keeps, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.backends.browsers import button, link, visiting
from tests.dashboard.dashboard_client import serving
from tests.model_server import Fail

pytestmark = pytest.mark.backend

SHOP = """
    import os, agentlog

    @agentlog.tool
    def get_order(name):
        return {"order": os.environ["ORDER"], "price": "7.5", "setting": "mode=turbo"}

    @agentlog.tool
    def send_refund(order):
        return "sent"

    def to_cents(text):
        euros, cents = text.split(".")
        return int(euros) * 100 + int(cents)

    @agentlog.trace
    def pricer():
        return "price-list-77"

    @agentlog.trace
    def stocker():
        return "stock-list-88"

    @agentlog.trace
    def seller(prices, stock):
        order = get_order("Ada")
        send_refund(order["order"])
        essay = "word " * 300 + "zanz" + "ibar"
        assert to_cents(order["price"]) == 750, len(essay)

    seller(pricer(), stocker())
"""


def search(page, terms):
    page.get_by_label("Search all runs").fill(terms)
    page.keyboard.press("Enter")


def test_the_address_keeps_the_state_and_a_failure_leads_to_its_evidence(browser, project, model):
    project.launch(SHOP, exits=1, ORDER="A-1041")
    project.launch("import agentlog; agentlog.log('fine')")
    project.launch(SHOP, exits=1, ORDER="A-1042")
    project.agentlog("replay", "--calls", ORDER="A-1042")
    with serving(project, model) as dashboard, visiting(browser, dashboard) as page:
        page.goto(dashboard.link.partition("#")[0] + "#token=wrong")
        expect(page.locator("main")).to_contain_text("That token is wrong")
        page.get_by_label("Token").fill(dashboard.token)
        page.keyboard.press("Enter")
        runs, rows, detail = page.locator("#runs a"), page.get_by_role("treeitem"), page.locator(".detail")
        expect(runs.first).to_contain_text("Replay: ")
        runs.nth(1).click()
        expect(page.locator(".banner", has_text="Why")).to_contain_text("AssertionError")
        expect(runs.nth(1)).to_have_attribute("aria-current", "page")
        essay = detail.locator("tr", has=page.get_by_role("rowheader", name="essay", exact=True)).first
        essay.get_by_text("Whole value").click()
        expect(essay.locator("pre")).to_contain_text("word " * 300 + "zanzibar")

        page.route("**/spans/*", lambda route: route.abort(), times=1)
        rows.filter(has_text="send_refund").click()
        expect(detail.locator("h2")).to_contain_text("send_refund")
        detail.locator("a.value", has_text="A-1042").click()
        expect(page.locator(".trail")).to_contain_text(re.compile(r"\(get_order\).*used by send_refund"))

        terms = page.get_by_label("Filter steps")
        terms.fill("tool=get_order")
        expect(rows).to_have_count(1)
        link(page, "Flow").click()
        expect(page.locator(".passed")).to_contain_text(
            [re.compile("pricer.*price-list"), re.compile("stocker.*stock-list")]
        )
        link(page, "Timeline").click()
        runs.nth(1).click()
        page.reload()
        expect(terms).to_have_value("tool=get_order")
        expect(page.locator(".trail")).to_contain_text("A-1042")
        expect(detail.locator("h2")).to_contain_text("send_refund")
        terms.fill("")
        expect(page.locator("[aria-selected=true]")).to_contain_text("send_refund")
        button(page, "Stop following").click()
        expect(page.locator(".trail")).to_be_empty()

        link(page, "Calls").click()
        tree = page.locator(".calls section").last
        for name in ("<module>", "seller(", 'to_cents(text="7.5") → 705'):
            tree.locator("summary", has_text=name).click()
        expect(tree.locator(".line", has_text="text.split").last).to_contain_text('cents"5"')

        button(page, "Compare").click()
        expect(page.locator(".side a").last).to_have_text(runs.nth(1).get_attribute("title"))
        page.get_by_label("Run A").select_option(runs.nth(3).get_attribute("title"))
        refund = page.locator(".action", has_text="send_refund").locator(".text")
        expect(refund).to_contain_text(['send_refund(order="A-1041")', 'send_refund(order="A-1042")'])

        page.get_by_label("Failed only").check()
        expect(runs.filter(has_not_text="failed")).to_have_count(0)
        expect(runs).to_have_count(3)
        for terms, found in (
            ("zanzibar", "word zanzibar"),
            ('"mode=turbo"', "mode=turbo"),
            ("status=failed", "seller"),
        ):
            search(page, terms)
            expect(page.locator(".hit").first).to_contain_text(re.compile(f"{found}.*app.py"))
        expect(page.get_by_label("Failed only")).to_be_checked()
        search(page, runs.last.get_attribute("title"))
        expect(page.locator("main a.run")).to_have_count(1)
        search(page, "latecomer")
        expect(page.locator("main")).to_contain_text("Nothing matches")
        project.launch("import agentlog; agentlog.log('latecomer')")
        page.keyboard.press("Enter")
        expect(page.locator(".hit")).to_have_count(1)

        page.context.set_offline(True)
        search(page, "latecomer")
        expect(page.locator("main .problem")).to_contain_text("The server does not answer")


def test_tasks_are_grouped_an_ending_is_explained_and_a_long_talk_shows_what_changed(browser, project, model):
    tasks = """
        import agentlog

        @agentlog.tool
        def weigh(number):
            return {"unit": "lb" if number % 10 == 0 else "kg"}

        for number in range(100):
            with agentlog.session("shipping", f"parcel-{number}"):
                agentlog.outcome(weigh(number)["unit"] == "kg")
    """
    talk = """
        import agentlog, openai
        client, messages = openai.OpenAI(), []
        rules = " ".join(f"rule{number}" for number in range(2000))
        for turn in range(12):
            messages.append(dict(role="user", content=f"question {turn}"))
            system = dict(role="system", content=f"Turn {turn}. {rules} Left: {20 - turn}.")
            reply = client.chat.completions.create(model="m", messages=[system, *messages])
            messages.append(dict(role="assistant", content=reply.choices[0].message.content))
    """
    project.launch(tasks)
    model.script(*["fine"] * 11, Fail(400, "too long"))
    project.launch(talk, exits=1, **model.environment)
    project.write(
        "hang.py", "import os, signal\n\ndef stuck():\n    os.kill(os.getpid(), signal.SIGSEGV)\n\nstuck()"
    )
    project.run("agentlog", "run", "--", "python", "hang.py")
    with serving(project, model) as dashboard, visiting(browser, dashboard) as page:
        page.goto(dashboard.link)
        runs, detail = page.locator("#runs a"), page.locator(".detail")
        expect(page.locator(".banners")).to_contain_text(
            re.compile(r"killed by SIGSEGV.*hang\.py:4 stuck", re.S)
        )

        runs.nth(1).click()
        expect(detail.locator(".thrown").first).to_contain_text("too long")
        expect(detail.get_by_role("rowheader", name="messages", exact=True).first).to_be_in_viewport()
        page.locator(".step:has([data-tag=llm])").last.click()
        expect(detail.locator(".message")).to_have_count(4)
        expect(detail.locator("del")).to_have_text(["10", "10"])
        expect(detail.locator("ins")).to_have_text(["11", "9"])
        expect(detail.locator(".message").last).to_be_in_viewport()

        runs.nth(2).click()
        expect(page.locator(".banner", has_text="Tasks")).to_contain_text(re.compile("10 of 100 failed.*lb"))
        link(page, "Flow").click()
        expect(page.locator(".agent")).to_have_count(100)
        assert page.locator(".flow").bounding_box()["width"] < page.viewport_size["width"]
        link(page, "Failures").click()
        expect(page.locator(".group a.origin")).to_have_text([f"parcel-{n}" for n in range(0, 100, 10)])
        page.locator(".group").get_by_role("link").first.click()
        expect(detail).to_contain_text('{"unit":"lb"}')
