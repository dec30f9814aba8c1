"""What the page shows of runs that have ended, and the state that it keeps, in a real browser."""

import itertools
import re

import pytest
from playwright.sync_api import expect

from tests.backends.browsers import button, link, visiting
from tests.dashboard.dashboard_client import serving
from tests.model_server import Fail, Say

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
        leads = page.locator(".banner details", has_text="Leads, the likeliest first")
        expect(leads.locator(".evidence").first).to_contain_text("(get_order) a failing value may be from it")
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
        with page.expect_event("load"):
            runs.nth(1).evaluate("link => { link.click(); location.reload(); }")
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
        refund.first.locator("a.value").click()
        expect(page.locator(".trail")).to_contain_text(re.compile(r"\(get_order\).*A-1041"))
        expect(runs.nth(3)).to_have_attribute("aria-current", "page")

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
    project.launch(tasks.replace("number % 10 == 0", "number == 1"))
    project.launch(tasks)
    model.script(*[Say("fine", cache_read=10)] * 11, Fail(400, "too long"))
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
        expect(detail.locator(".message").first).to_be_in_viewport()
        page.locator(".step:has([data-tag=error])").click()
        expect(detail.get_by_role("rowheader", name="messages", exact=True).first).to_be_in_viewport()
        page.locator(".step:has([data-tag=llm])").last.click()
        expect(detail.locator(".message")).to_have_count(4)
        expect(detail.locator("del")).to_have_text(["10", "10"])
        expect(detail.locator("ins")).to_have_text(["11", "9"])
        expect(detail.locator(".message").last).to_be_in_viewport()

        expect(page.locator(".run-view > header")).to_contain_text("(110 read from the cache) · cost unknown")
        page.keyboard.press("k")
        expect(detail.locator("header")).to_contain_text("12 in (10 read from the cache)")
        page.get_by_label("Follow a value").fill("nowhere-at-all")
        page.keyboard.press("Enter")
        expect(page.locator(".trail .problem")).to_contain_text("nowhere-at-all")

        runs.nth(2).click()
        expect(page.locator(".banner", has_text="Tasks")).to_contain_text(re.compile("10 of 100 failed.*lb"))
        link(page, "Flow").click()
        expect(page.locator(".agent")).to_have_count(100)
        expect(page.locator(".agent[data-status=error]")).to_have_count(10)
        assert page.locator(".flow").bounding_box()["width"] < page.viewport_size["width"]
        link(page, "Failures").click()
        expect(page.locator(".group a.origin")).to_have_text([f"parcel-{n}" for n in range(0, 100, 10)])
        page.locator(".group").get_by_role("link").first.click()
        expect(detail).to_contain_text('{"unit":"lb"}')

        runs.nth(2).click()
        expect(page.locator(".banner", has_text="Tasks")).to_be_visible()
        button(page, "Compare").click()
        expect(page.locator(".compare")).to_contain_text("1 fixed · 10 broke")
        expect(page.locator(".verdict")).to_be_hidden()  # Neither run has a reply to judge.
        page.get_by_label("Run A").select_option(runs.nth(1).get_attribute("title"))
        expect(page.locator(".verdict")).to_be_visible()
        page.get_by_label("Expected output").fill("only here")
        button(page, "Check").click()
        expect(page).to_have_url(re.compile("expect=only"))
        page.get_by_label("Run A").select_option(runs.first.get_attribute("title"))
        expect(page).not_to_have_url(re.compile("expect="))
        page.get_by_label("Run A").select_option(runs.nth(1).get_attribute("title"))
        expect(page.get_by_label("Expected output")).to_have_value("only here")


def test_an_exit_code_is_explained_a_command_is_found_and_a_reminder_is_all_that_changed(
    browser, project, model
):
    talk = """
        import openai
        client, messages = openai.OpenAI(), [dict(role="system", content="Be brief.")]
        for turn in range(1, 12):
            messages.append(dict(role="user", content=f"question {turn}"))
            reminder = [dict(role="system", content="Remember the policy.")] * (turn == 10)
            reply = client.chat.completions.create(model="m", messages=messages + reminder)
            messages.append(dict(role="assistant", content=reply.choices[0].message.content))
    """
    project.launch(talk, **model.environment)
    project.write("nightly.py", "import sys, agentlog\nagentlog.log('starting')\nsys.exit(3)")
    project.run("agentlog", "run", "--", "python", "nightly.py", "--region=west")
    with serving(project, model) as dashboard, visiting(browser, dashboard) as page:
        page.goto(dashboard.link)
        expect(page.locator(".banner", has_text="exit code 3")).to_have_count(1)
        expect(page.locator(".banners")).to_contain_text("nightly.py:3")
        search(page, "nightly.py --region=west")
        expect(page.locator("main a.run")).to_have_count(1)

        search(page, "remember")
        page.locator(".hit").click()
        added, removed = (page.locator(f".message[data-change={each}]") for each in ("added", "removed"))
        expect(added).to_contain_text(["Hello", "question 10", "Remember the policy."])
        expect(page.locator(".message[data-change]")).to_have_count(3)
        page.keyboard.press("j")
        expect(added).to_contain_text(["Hello", "question 11"])
        expect(removed).to_contain_text("Remember the policy.")
        expect(page.locator(".message[data-change]")).to_have_count(3)

        page.locator(".detail .text").last.evaluate("text => getSelection().selectAllChildren(text)")
        page.keyboard.press("o")
        expect(page.locator(".trail")).to_contain_text("Step 1 (m)")


def test_json_line_endings_and_marked_words_are_exact(browser, project, model):
    texts = [
        '{"b":[1e400,-0.0,1E5,-12345678901234567890123,0.1],"10":{"2":null,"1":{}},"__proto__":[],"a":true}',
        r'["a\\","\"]:,{",""]',
        "10.0",
    ]
    edits = [
        ("a\r\nb\nc\rd", "a\nB\nc\nd", "a\r\nB\nc\rd"),
        ("a\r\nb", "a\nb\n", "a\r\nb\r\n"),
        ("a\nb\r\nc\nd", "a\nb\n\nc\nd", "a\nb\r\n\nc\nd"),
        ("a\nb\r\nc\rd", "ab\nc\nd", "ab\r\nc\rd"),
    ]
    signs = ["".join(each) for length in range(5) for each in itertools.product("+-*", repeat=length)]
    pairs = list(itertools.product(signs, signs[::7]))
    script = """async ([texts, edits, pairs]) => {
        const modules = ["json", "line_endings", "words"].map((name) => import(`/page/${name}.js`));
        const [{ parse, write }, { withEndingsOf }, { markedWords }] = await Promise.all(modules);
        const unmarked = (runs) => runs.filter((run) => typeof run === "string").join("");
        return [
            texts.map((text) => write(parse(write(parse(text), "  ")))),
            edits.map(([before, typed]) => withEndingsOf(before, typed)),
            pairs.map((pair) => markedWords(...pair).map(unmarked)),
        ];
    }"""
    with serving(project, model) as dashboard, visiting(browser, dashboard) as page:
        page.goto(dashboard.link)
        written, edited, unmarked = page.evaluate(script, [texts, [*map(list, edits)], [*map(list, pairs)]])
    assert (written, edited) == (texts, [wanted for _, _, wanted in edits])
    for pair, (in_a, in_b) in zip(pairs, unmarked, strict=True):
        common = set.intersection(*map(subsequences, pair))
        assert (in_a, len(in_a)) == (in_b, max(map(len, common))), pair


def subsequences(text):
    return {"".join(each) for length in range(len(text) + 1) for each in itertools.combinations(text, length)}
